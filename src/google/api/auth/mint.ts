import { existsSync } from "node:fs";
import { InputError } from "../../../core/diagnostic.ts";
import { asList, asObject, asText, type JsonObject, textAt } from "../../../core/value.ts";
import { path } from "../../address.ts";
import { askForJson, NO_TOKEN } from "./ask.ts";
import { gcloudFile, readAccessToken, readCredentials } from "./files.ts";
import { hasMachineAccount, machineToken } from "./metadata.ts";
import { CLOUD_SCOPE, DEFAULT_UNIVERSE, type Identity, type Means, type Token } from "./tokens.ts";

const NO_CREDENTIALS = `Do one of these:
  - Run "gcloud auth application-default login".
  - Set credentials or GOOGLE_CREDENTIALS to a key or a workload identity file.
  - Set access_token or GOOGLE_OAUTH_ACCESS_TOKEN.
  - Run on a Google Cloud machine that has a service account.`;

/** Gets a new token on each call. Files are read each time, so one that is renewed during a run takes effect. */
export class Mint {
  private onGoogle?: Promise<boolean>;

  constructor(
    private readonly identity: Identity,
    private readonly means: Means,
  ) {}

  async token(): Promise<Token> {
    const { identity, means } = this;
    const { external, impersonate, delegates, scopes } = identity;
    const urlOf = (account: string) => `${identity.iamEndpoint}${accountPath(account)}:generateAccessToken`;
    if (external) {
      means.secrets.add(external.token);
      const { federatedToken } = await import("./library.ts");
      const source = await federatedToken(external.audience, external.token, identity, means);
      return this.actAs(urlOf(external.serviceAccount), [], scopes, this.checked(source));
    }
    if (!impersonate) return this.checked(await this.own(scopes));
    return this.actAs(urlOf(impersonate), delegates, scopes, this.checked(await this.own([CLOUD_SCOPE])));
  }

  private async own(scopes: string[]): Promise<Token> {
    const { accessToken, credentials, origin } = this.identity;
    const { env } = this.means;
    if (accessToken) return { value: readAccessToken(accessToken, origin, env), expiresAt: Infinity };
    if (credentials) return this.fromFile(credentials, origin, scopes);
    const named = env.GOOGLE_APPLICATION_CREDENTIALS;
    if (named) return this.fromFile(named, "GOOGLE_APPLICATION_CREDENTIALS", scopes);
    if (existsSync(gcloudFile(env))) return this.fromFile(gcloudFile(env), "application default credentials", scopes);
    this.onGoogle ??= hasMachineAccount(this.means);
    if (await this.onGoogle) return machineToken(scopes, this.means);
    throw new InputError("No Google credentials", NO_CREDENTIALS);
  }

  private fromFile(given: string, origin: string, scopes: string[]): Promise<Token> {
    const json = readCredentials(given, origin, this.means.env);
    JSON.stringify(json, this.means.secrets.notice);
    const theirs =
      textAt(json, "universe_domain") || textAt(json, "source_credentials", "universe_domain") || DEFAULT_UNIVERSE;
    if (theirs !== this.identity.universe) {
      throw new InputError(
        "The credentials belong to another universe",
        `Those from ${origin} are for ${theirs}, and the provider's universe_domain is ${this.identity.universe}.`,
      );
    }
    return this.fromJson(json, scopes);
  }

  private async fromJson(json: JsonObject, scopes: string[]): Promise<Token> {
    if (json.type !== "impersonated_service_account") {
      const { tokenFromJson } = await import("./library.ts");
      return tokenFromJson(json, { ...this.identity, scopes }, this.means);
    }
    const source = this.checked(await this.fromJson(asObject(json.source_credentials), [CLOUD_SCOPE]));
    const delegates = asList(json.delegates).map(asText);
    return this.actAs(textAt(json, "service_account_impersonation_url"), delegates, scopes, source);
  }

  private async actAs(url: string, delegates: string[], scope: string[], source: Token): Promise<Token> {
    const headers = { authorization: `Bearer ${source.value}`, "content-type": "application/json" };
    const body = JSON.stringify({ delegates: delegates.map(accountPath), scope });
    const reply = await askForJson({ verb: "POST", url: new URL(url), headers, body }, this.means);
    return this.checked({ value: textAt(reply, "accessToken"), expiresAt: Date.parse(textAt(reply, "expireTime")) });
  }

  private checked(token: Token): Token {
    this.means.secrets.add(token.value);
    if (/^[!-~]+$/.test(token.value)) return token;
    throw new InputError(NO_TOKEN, "The token server's answer holds no token.");
  }
}

const accountPath = (account: string) =>
  path`projects/-/serviceAccounts/${account.slice(account.lastIndexOf("/") + 1)}`.replace("%40", "@");
