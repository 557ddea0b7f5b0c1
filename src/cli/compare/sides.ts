// What one plan does to each object and output, those that it leaves alone included.
import { describe } from "../../core/declare/resource.ts";
import { isLevel, type Level, worstOf } from "../../core/level.ts";
import { asList, asObject, at, type Json, openPath, type Path, textAt } from "../../core/value.ts";
import { type Entry, explain } from "../../explain/report.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { toCore, withUnknowns } from "../../provider/plan-values.ts";
import { PROVIDER_SOURCE } from "../../terraform/source.ts";
import { type Edit, editedPaths } from "./fields.ts";
import type { Message, Planned } from "./plan.ts";
import type { Side } from "./report.ts";

export const OUTPUT = "output";

export interface Fate extends Side, Edit {
  address: string;
  type: string;
  /** What an update changes, or what forces a replacement. */
  paths: Path[];
  /** What `explain` makes of it. */
  entry?: Entry;
  /** The warnings in which Steady announces a disruption. */
  announcements: Message[];
}

/** The level that a warning's summary announces, if any. */
export function announcedIn(summary: string): Level | undefined {
  const level = /\(disruption: (\w+)\)$/.exec(summary)?.[1];
  return isLevel(level) ? level : undefined;
}

function actionOf(change: Json | undefined): Side["action"] {
  const steps = asList(at(change, "actions"));
  if (steps.length > 1) return "replace";
  return (["create", "update", "delete", "forget"] as const).find((action) => action === steps[0]) ?? "none";
}

/** `wrap` makes an object of an output's value. */
function editOf(change: Json | undefined, wrap = (value: Json | undefined) => value): Edit {
  const part = (name: string) => wrap(at(change, name));
  return {
    before: asObject(withUnknowns(part("before"), undefined)),
    after: asObject(withUnknowns(part("after"), part("after_unknown"))),
    marks: [part("before_sensitive"), part("after_sensitive")],
  };
}

const nameOf = (address: string, deposed: string | null) => (deposed ? `${address} (deposed ${deposed})` : address);

/** How Steady's messages name the object, if it is to be deleted or replaced. */
function removedTitle(object: Json): string | undefined {
  const [resource, change] = [declarationOf(textAt(object, "type")), at(object, "change")];
  if (!resource || !asList(at(change, "actions")).includes("delete")) return undefined;
  return describe(resource, toCore(resource.fields, editOf(change).before));
}

/** By object. The warning of a delete, or of a replacement that was asked for, has no address or that of another. */
function announcementsOf(objects: Json[], messages: Message[]): Map<Json, Message[]> {
  const byAddress = new Map(objects.filter((one) => !at(one, "deposed")).map((one) => [textAt(one, "address"), one]));
  const titles = new Map(
    objects.flatMap((object) => [removedTitle(object) ?? []].flat().map((title) => [object, title])),
  );
  const announced = new Map<Json, Message[]>();
  for (const message of messages) {
    const level = announcedIn(message.summary);
    if (!level) continue;
    const addressed = byAddress.get(message.address) ?? null;
    const isNamed = (object: Json) => titles.has(object) && message.summary.startsWith(`${titles.get(object)} `);
    const action = actionOf(at(addressed, "change"));
    const fits = action !== "none" && (level !== "replace" || action === "replace" || action === "delete");
    const named = level !== "replace" || isNamed(addressed) ? [] : [...titles.keys()].filter(isNamed);
    // Objects in two projects may have one title, and each has a warning of its own.
    const object = named.find((one) => !announced.has(one)) ?? named[0] ?? (fits ? addressed : null);
    if (object) announced.set(object, [...(announced.get(object) ?? []), message]);
  }
  return announced;
}

export function fatesIn({ json, messages }: Planned): Map<string, Fate> {
  // What a failed plan has got to is as sound as any other plan.
  const { changes } = explain({ ...json, errored: false }, { steadySource: PROVIDER_SOURCE });
  const entries = new Map(changes.map((entry) => [nameOf(entry.address, entry.deposed), entry]));
  const managed = asList(json.resource_changes).filter((object) => at(object, "mode") === "managed");
  const announced = announcementsOf(managed, messages);
  const objects = managed.map((object): Fate => {
    const [change, address] = [at(object, "change"), nameOf(textAt(object, "address"), textAt(object, "deposed"))];
    const [action, edit, entry] = [actionOf(change), editOf(change), entries.get(address)];
    const announcements = announced.get(object) ?? [];
    // The provider could look up what `explain` has to assume.
    const levels = announcements.flatMap((message) => announcedIn(message.summary) ?? []);
    const level = action === "none" ? null : levels.length > 0 ? worstOf(levels) : (entry?.level ?? null);
    const paths = action === "update" ? editedPaths(edit) : asList(at(change, "replace_paths")).map(openPath);
    return { address, type: textAt(object, "type"), action, level, ...edit, paths, entry, announcements };
  });
  const outputs = Object.entries(asObject(json.output_changes)).map(([name, change]): Fate => {
    const [action, edit] = [actionOf(change), editOf(change, (value) => ({ value }))];
    const paths = action === "update" ? editedPaths(edit) : [];
    return { address: `output.${name}`, type: OUTPUT, action, level: null, ...edit, paths, announcements: [] };
  });
  return new Map([...objects, ...outputs].map((fate) => [fate.address, fate]));
}
