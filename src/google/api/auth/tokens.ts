import type { Secrets } from "../secrets.ts";
import type { Transport } from "../transport.ts";

export interface Token {
  value: string;
  expiresAt: number;
}

/** What the provider's settings say about who is calling. An empty text is not set. */
export interface Identity {
  accessToken: string;
  credentials: string;
  /** The argument or variable that gave the token or the credentials. */
  origin: string;
  external?: { audience: string; serviceAccount: string; token: string };
  impersonate: string;
  delegates: string[];
  scopes: string[];
  universe: string;
  iamEndpoint: string;
}

/** What getting a token may use. */
export interface Means {
  env: NodeJS.ProcessEnv;
  transport: Transport;
  /** Never through a proxy. */
  direct: Transport;
  secrets: Secrets;
  timeoutMs: number;
}

export const DEFAULT_UNIVERSE = "googleapis.com";
export const CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform";

const RENEWAL_MARGIN_MS = 5 * 60_000;

/** Holds one token for all requests, and gets another before it expires. */
export class Tokens {
  private held?: { value: string; renewAt: number };
  private pending?: Promise<string>;

  constructor(private readonly mint: () => Promise<Token>) {}

  async get(): Promise<string> {
    if (this.held && Date.now() < this.held.renewAt) return this.held.value;
    this.pending ??= this.renew().finally(() => {
      this.pending = undefined;
    });
    return this.pending;
  }

  /** The API has turned this token down. */
  discard(value: string): void {
    if (this.held?.value === value) this.held = undefined;
  }

  private async renew(): Promise<string> {
    const { value, expiresAt } = await this.mint();
    this.held = { value, renewAt: expiresAt - Math.min(RENEWAL_MARGIN_MS, (expiresAt - Date.now()) / 2) };
    return value;
  }
}
