// An engine's failure, as one line that says what to do where the cause is a common one.
import { stripVTControlCharacters } from "node:util";
import { InputError } from "../../core/diagnostic.ts";
import { visible } from "../../explain/format/wording.ts";
import { notInitialised } from "./project.ts";

const NO_CREDENTIALS =
  /could not find default credentials|Attempted to load application default|No Google credentials/i;
const STALE_CREDENTIALS = /invalid_grant|invalid_rapt|Error 401|HTTP 401|oauth2: cannot fetch token/;
const NEEDS_INIT =
  /Backend initialization required|(Cloud|HCP Terraform.*) initialization required|Backend (configuration|type) (block has )?changed|Module not installed|Module (source has|version requirements have) changed|Required plugins are not installed|Inconsistent dependency lock file/;
/** The second is for a variable that a backend or the state's encryption needs. */
const UNSET =
  /input variable "([^"]+)" is not set|Failed to request input from user for variable "?(?:var\.)?([\p{L}\p{N}_-]+)/gu;
const LOGIN = "Run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN.";
const LONGEST = 600;

export function credentialTrouble(said: string): InputError | undefined {
  if (NO_CREDENTIALS.test(said)) return new InputError("No Google credentials", LOGIN);
  return STALE_CREDENTIALS.test(said) ? new InputError("Google refused the credentials", LOGIN) : undefined;
}

/** `said` is the engine's output, or the errors in it. `doing` completes "Cannot …". */
export function troubleIn(said: string, doing: string, engine: string): InputError {
  const text = stripVTControlCharacters(said).replace(/[\s│╷╵]+/g, " ");
  const init = NEEDS_INIT.exec(text)?.[0];
  if (init) return notInitialised(engine, `The engine says "${init}".`);
  const unset = [...new Set([...text.matchAll(UNSET)].map(([, quoted, asked]) => quoted ?? asked))];
  if (unset.length > 0) {
    return new InputError(`No value for ${unset.join(", ")}`, "Give --var or --var-file, as you do for `plan`.");
  }
  const error = text.slice(Math.max(0, text.indexOf("Error: "))).replace(/^Error: /, "");
  const shown = error.length > LONGEST ? `${error.slice(0, LONGEST)}…` : error;
  return (
    credentialTrouble(text) ?? new InputError(`Cannot ${doing}`, visible(shown.trim()) || "The engine was killed.")
  );
}
