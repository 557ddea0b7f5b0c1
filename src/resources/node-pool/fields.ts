import { output, part, type StateOf, text } from "../../core/declare/index.ts";
import { poolPart } from "../../parts/node-pool/fields.ts";
import type { PoolWithGroups } from "../../parts/node-pool/size.ts";
import { idField, placeFields } from "./identity.ts";

const { name, name_prefix, ...settings } = poolPart.fields;

export const poolFields = part<PoolWithGroups>()({
  ...placeFields,
  name,
  name_prefix,
  id: idField,
  ...settings,
  operation: output(text, "Always null. A plan shows it as unknown when a failed update will be sent again.", {
    api: { read: () => null },
  }),
});

export type PoolResource = StateOf<typeof poolFields>;
