import { ApiError, UnknownField } from "./errors.ts";
import { BODY_OF, UNMODELLED } from "./real-fields.ts";

const words = (text = "") => text.trim().split(/\s+/);

/** A field that Google does have must not be refused in Google's words, which would blame the client. */
export function ownUpToGap(methodId: string, error: unknown): unknown {
  if (!(error instanceof UnknownField)) return error;
  const method = methodId.split(".").slice(-2).join(".");
  let message = Object.keys(BODY_OF).find((name) => words(BODY_OF[name]).includes(method));
  for (const step of error.within
    .replace(/\[\d+\]/g, "")
    .split(".")
    .slice(1)) {
    const leading = words(UNMODELLED[message ?? ""]).find((entry) => entry.startsWith(`${step}:`));
    message = leading?.slice(step.length + 1);
  }
  if (!message || error.key.includes(":") || !words(UNMODELLED[message]).includes(error.key)) return error;
  const why = `The field '${error.within}.${error.key}' is not modelled by the emulator. Google's API does have it.`;
  return new ApiError(400, "notModelled", why, { status: "INVALID_ARGUMENT" });
}
