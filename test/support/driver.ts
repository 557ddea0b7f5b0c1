// What every way of driving the provider has in common: a real engine, or the core in this process.
import type { Call, Emulator } from "../../src/emulator/index.ts";
import type { Config } from "./config.ts";

export const PROJECT = "test-project";
export const REGION = "us-central1";
export const ZONE = "us-central1-a";
export const LOCATION_ENV = { GOOGLE_PROJECT: PROJECT, GOOGLE_REGION: REGION, GOOGLE_ZONE: ZONE };

export type Action = "create" | "update" | "replace" | "delete" | "import" | "move" | "remove";

export interface Message {
  summary: string;
  detail: string;
  address?: string;
}

export interface Messages {
  warnings: Message[];
  errors: Message[];
}

export interface Planned extends Messages {
  /** By address. An object that does not change is absent. */
  actions: Record<string, Action>;
}

/** `warnings` and `errors` are those of the plan and of the apply together. */
export interface Applied<Plan extends Planned = Planned> extends Messages {
  plan: Plan;
  /** The mutating calls in order, such as "instances.stop web". */
  calls: string[];
  /** The same calls in full. */
  requests: Call[];
}

export interface Driver {
  write(config: Config): unknown;
  plan(): Promise<Planned>;
  /** Plans, and applies that plan if it has no error. Throws if the result breaks the plan's word. */
  apply(): Promise<Applied>;
  /** The stored attributes of one object. */
  state(address: string): unknown;
}

export const showCall = ({ id, target }: Call) => `${id.replace(/^\w+\./, "")} ${target}`;

/** Returns a function that gives the mutating calls made since now. It leaves the emulator's log as it is. */
export function watchCalls(emulator: Emulator): () => Pick<Applied, "calls" | "requests"> {
  const last = emulator.calls.at(-1);
  return () => {
    const since = emulator.calls.slice(last ? emulator.calls.lastIndexOf(last) + 1 : 0);
    const requests = since.filter(({ mutating }) => mutating);
    return { calls: requests.map(showCall), requests };
  };
}

/** An engine validates and plans more than once, and so repeats itself. */
export function mergeMessages(...parts: Messages[]): Messages {
  const keyOf = ({ address, summary, detail }: Message) => JSON.stringify([address, summary, detail]);
  const distinct = (messages: Message[]) => {
    const seen = new Set<string>();
    return messages.filter((message) => !seen.has(keyOf(message)) && seen.add(keyOf(message)));
  };
  return {
    warnings: distinct(parts.flatMap(({ warnings }) => warnings)),
    errors: distinct(parts.flatMap(({ errors }) => errors)),
  };
}

/** A create that is cut short warns, since an error would taint the object. It is not held to its plan. */
export const leftUnfinished = ({ warnings }: Messages, address: string) =>
  warnings.some(
    (warning) => warning.address === address && /is not finished|still being created/.test(warning.summary),
  );

/** Whether the apply has warned that the state holds other values than it planned. */
export const readBackOtherwise = ({ warnings }: Messages, address: string) =>
  warnings.some((warning) => warning.address === address && /does not read back as configured/.test(warning.summary));

export const showMessages = (messages: Message[]) =>
  messages.map(({ address, summary, detail }) => `${address ? `${address}: ` : ""}${summary}\n${detail}`).join("\n\n");

export function succeeded<Result extends Messages>(result: Result): Result {
  if (result.errors.length > 0) throw new Error(showMessages(result.errors));
  return result;
}
