// What a group must do to a VM for a new template. Google's table for this is far coarser than that of
// `instances.update`, so the levels of a VM's own fields do not apply.
import { isDeepStrictEqual } from "node:util";
import { filterKeys } from "../../core/declare/index.ts";
import type { AttachedDisk } from "../../google/types.ts";
import type { Properties } from "../template/preview.ts";
import { type Action, type Difference, harshest } from "./action.ts";

/** The properties that never need a new VM, with what they do need. */
export const GENTLE: ReadonlyMap<string, Action> = new Map([
  ["metadata", "REFRESH"],
  ["labels", "REFRESH"],
  ["tags", "REFRESH"],
  ["machineType", "RESTART"],
]);

/** The API leaves out what is empty or zero. Kinds, fingerprints and positions follow from the rest. */
function essence(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => essence(item) ?? {}) : undefined;
  if (typeof value !== "object" || value === null) return value || undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, ["kind", "fingerprint", "index"].includes(key) ? undefined : essence(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const isSame = (one: unknown, other: unknown) => isDeepStrictEqual(essence(one), essence(other));
const lacksAny = (held: readonly unknown[], wanted: readonly unknown[]) => {
  const kept = wanted.map(essence);
  return held.map(essence).some((one) => !kept.some((other) => isDeepStrictEqual(one, other)));
};
const pairs = (entries: [unknown, unknown][]) => entries.map((entry) => JSON.stringify(entry)).sort();
const isFixed = ({ boot, type }: AttachedDisk) => boot === true || type === "SCRATCH";

function partsOf({ metadata, labels, tags, disks = [], networkInterfaces = [], ...rest }: Properties) {
  const removable = {
    disks: disks.filter((disk) => !isFixed(disk)),
    networkInterfaces: networkInterfaces.filter(({ vlan }) => vlan),
  };
  const others = {
    ...rest,
    metadata: pairs((metadata?.items ?? []).map(({ key, value }) => [key, value ?? ""])),
    labels: pairs(Object.entries(labels ?? {})),
    tags: tags?.items?.toSorted(),
    disks: disks.filter(isFixed),
    networkInterfaces: networkInterfaces.filter(({ vlan }) => !vlan),
  };
  const thoseFor = (action: Action) =>
    filterKeys<unknown>(others, (name) => (GENTLE.get(name) ?? "REPLACE") === action);
  const parts: Record<Exclude<Action, "NONE">, Record<string, unknown>> = {
    REFRESH: { ...removable, ...thoseFor("REFRESH") },
    RESTART: thoseFor("RESTART"),
    REPLACE: thoseFor("REPLACE"),
  };
  return { parts, removable: Object.values(removable).flat() };
}

/** Both must be spelt alike, as they are when both come from the API. */
export function differenceBetween(before: Properties, after: Properties): Difference {
  const [was, is] = [partsOf(before), partsOf(after)];
  const found = (["REPLACE", "RESTART", "REFRESH"] as const).flatMap((action) => {
    const [from, to] = [was.parts[action], is.parts[action]];
    return Object.keys({ ...from, ...to }).flatMap((name) => (isSame(from[name], to[name]) ? [] : { name, action }));
  });
  const action = harshest(...found.map((one) => one.action));
  return {
    least: action,
    most: action,
    detaches: lacksAny(was.removable, is.removable),
    properties: [...new Set(found.map(({ name }) => name))].sort(),
  };
}

/** Where a template's disks are attached, without what they hold. */
export const devicesOf = ({ disks = [] }: Properties): AttachedDisk[] =>
  disks.map(({ deviceName, boot }) => ({ deviceName, boot }));
