// A request that is built from a read would send the server's answers back, and so erase a value that reads leave out.
import { asList, asObject, at, equal, isObject, type Json, type JsonObject } from "../value.ts";

/**
 * The API's object as it was sent. `read` and `declared` are its state in the API's form, without and with the baseline.
 * What they agree on stays as `live` has it, also within the entries of a list.
 */
export function asSent(live: Json | undefined, read: Json | undefined, declared: Json | undefined): Json | undefined {
  if (declared === undefined || equal(read, declared)) return live;
  if (Array.isArray(declared) && declared.some(isObject)) return entriesAsSent(asList(live), asList(read), declared);
  if (!isObject(declared)) return declared;
  const entries = Object.keys(declared).map((key) => [key, asSent(at(live, key), at(read, key), declared[key])]);
  return { ...asObject(live), ...Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}

function entriesAsSent(live: Json[], read: Json[], declared: Json[]): Json[] {
  const apart = (some: Json[], others: Json[]) => some.filter((one) => !others.some((other) => equal(one, other)));
  const answers = apart(read, declared);
  const result = [...live];
  for (const [index, asked] of apart(declared, read).entries()) {
    const answer = answers[index];
    const place = answer === undefined ? result.length : closestTo(asObject(answer), live);
    result[place] = asSent(live[place], answer, asked) ?? null;
  }
  return result;
}

/** The API need not keep the order of the state, and spells links in its own way. */
function closestTo(entry: JsonObject, candidates: Json[]): number {
  const isAlike = (ours: Json | undefined, theirs: Json | undefined) =>
    equal(ours, theirs) || (typeof ours === "string" && typeof theirs === "string" && theirs.endsWith(`/${ours}`));
  const scores = candidates.map(
    (other) => Object.keys(entry).filter((key) => isAlike(entry[key], at(other, key))).length,
  );
  return Math.max(scores.indexOf(Math.max(...scores)), 0);
}
