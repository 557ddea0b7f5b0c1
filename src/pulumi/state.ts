// A resource's outputs are its state. Steady's memory is one more output, which the engine does not show.
import { isUnset } from "../core/declare/field.ts";
import { isOnlyRecorded } from "../core/declare/method.ts";
import type { Resource } from "../core/declare/resource.ts";
import { InputError } from "../core/diagnostic.ts";
import { type Memory, openMemory, storeMemory } from "../core/memory.ts";
import { type Attributes, asObject, asText, filterKeys, type Json, type JsonObject } from "../core/value.ts";
import { ENGINE_ID } from "./names.ts";
import { markSensitive, reveal, type Secrets, secret, textsIn } from "./secrets.ts";
import { toAttributes, toProperties } from "./values.ts";

export const MEMORY_PROPERTY = "__steady";
export const STATE_VERSION = 1;

export interface Stored {
  state: Attributes;
  memory: Memory;
  /** Its creation failed and left it behind, so it is to be replaced. */
  broken?: boolean;
}

export function storeState({ fields }: Resource, stored: Stored, secrets: Secrets): JsonObject {
  const { intent: _, ...kept } = stored.memory;
  const memory = storeMemory(kept);
  const text = JSON.stringify({ version: STATE_VERSION, memory, broken: stored.broken || undefined });
  const outputs = filterKeys(toProperties(fields, stored.state), (property) => property !== ENGINE_ID);
  const marked = secrets.mark(markSensitive(fields, outputs));
  // A remembered value may hold a key, and a program can make anything a secret, such as the name of an image.
  const hidden = new Set(textsIn(marked, "secret").filter(Boolean));
  const isTelling = textsIn(memory, "plain").some((part) => hidden.has(part) || secrets.isCopy(part));
  return { ...marked, [MEMORY_PROPERTY]: isTelling ? secret(text) : text };
}

export function openState(resource: Resource, id: string, outputs: JsonObject, inputs: JsonObject): Stored {
  const { memory, broken } = openEnvelope(reveal(outputs[MEMORY_PROPERTY]));
  const state = { ...toAttributes(resource.fields, outputs), [ENGINE_ID]: id };
  return { state: memory.ownership?.imported ? withRecorded(resource, state, inputs) : state, memory, broken };
}

/** An import stores the inputs and calls no update, so until there is one they hold what only Steady knows. */
function withRecorded({ fields }: Resource, state: Attributes, inputs: JsonObject): Attributes {
  const config = toAttributes(fields, inputs);
  const isRecorded = (name: string) => {
    const field = fields[name];
    return field !== undefined && isOnlyRecorded(field) && !isUnset(field, config[name]);
  };
  return { ...state, ...filterKeys(config, isRecorded) };
}

function openEnvelope(stored: Json): Omit<Stored, "state"> {
  if (stored === null) return { memory: {} };
  const refuse = (detail: string) =>
    new InputError("Cannot read what Steady stored with this resource", `${detail} The state was left as it is.`);
  let envelope: JsonObject;
  try {
    envelope = asObject(JSON.parse(asText(stored)) as Json);
  } catch {
    throw refuse(
      `Its output ${MEMORY_PROPERTY} is damaged. Restore the stack from a backup, or remove the resource with ` +
        "`pulumi state delete` and import it.",
    );
  }
  if (envelope.version !== STATE_VERSION) {
    throw refuse(
      `Its output ${MEMORY_PROPERTY} has format version ${JSON.stringify(envelope.version)}, and this release reads ` +
        `version ${STATE_VERSION}. Upgrade Steady.`,
    );
  }
  return { memory: openMemory(envelope.memory), broken: envelope.broken === true };
}
