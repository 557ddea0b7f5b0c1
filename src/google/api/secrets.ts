/** The names under which requests, replies and credentials files carry a secret. */
const SECRET_NAMES = new Set([
  ...["rawKey", "rsaEncryptedKey", "accessToken"],
  ...["private_key", "client_secret", "refresh_token", "access_token", "assertion", "subject_token"],
]);

const PIECE_LENGTH = 16;
/** Anything shorter would match ordinary words, and protects nothing. */
const SHORTEST_PIECE = 8;

/** The secrets that this process has handled. A server's message may quote one, whole or cut short. */
export class Secrets {
  private readonly pieces = new Set<string>();

  add(secret: string): void {
    for (const piece of secret.match(new RegExp(`\\S{${SHORTEST_PIECE},${PIECE_LENGTH}}`, "g")) ?? []) {
      this.pieces.add(piece);
    }
  }

  /** Keeps the value if its name is that of a secret. It serves as a replacer or a reviver of JSON. */
  readonly notice = <T>(name: string, value: T): T => {
    if (typeof value === "string" && SECRET_NAMES.has(name)) this.add(value);
    return value;
  };

  /** Removes every word that holds a piece of a secret. */
  redact(text: string): string {
    const found = [...this.pieces].filter((piece) => text.includes(piece));
    if (found.length === 0) return text;
    return text.replace(/[^\s"']+/g, (word) => (found.some((piece) => word.includes(piece)) ? "(secret)" : word));
  }
}
