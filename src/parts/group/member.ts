// What a change to a per-instance config does to its VM.
import { equal } from "../../core/declare/index.ts";
import type { AttachedDisk, compute } from "../../google/types.ts";
import { type Bounds, combined, type Difference, harshest, NOT_KNOWN, needing, treatmentOf } from "./action.ts";
import { type Impact, lossesOf, reasonsFor, showTreatment } from "./impact.ts";

export type PreservedState = compute.Schema$PreservedState;

/** What a config's VM takes from its group. */
export interface Host {
  /** The bounds of the group's own updates, if it is proactive before or after this plan. */
  proactive: Bounds[];
  /** The VM may be out of date, now or by this plan. */
  isBehind: boolean;
  /** The disks of its templates. Absent if a template is not known. */
  devices?: AttachedDisk[];
}

/** A delete rule is only a record, so it changes nothing on the VM. */
const usesOf = <T extends { autoDelete?: unknown }>(entries: Record<string, T> | null | undefined) =>
  new Map(Object.entries(entries ?? {}).map(([name, entry]) => [name, { ...entry, autoDelete: null }]));

function changedAmong(before: ReadonlyMap<string, unknown>, after: ReadonlyMap<string, unknown>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((name) => !equal(before.get(name), after.get(name)));
}

function differenceOfStates(before: PreservedState, after: PreservedState, devices?: AttachedDisk[]): Difference {
  const ips = (["internalIPs", "externalIPs"] as const).flatMap((kind) =>
    changedAmong(usesOf(before[kind]), usesOf(after[kind])),
  );
  const disks = changedAmong(usesOf(before.disks), usesOf(after.disks)).map((device): Difference => {
    if (!devices) return { ...NOT_KNOWN, least: "REFRESH" };
    // A disk that is new to the config may take the place of one of the template's.
    const taken = devices.filter(({ deviceName }) => deviceName === device);
    if (taken.some(({ boot }) => boot)) return needing("REPLACE");
    return { ...needing("REFRESH"), detaches: taken.length > 0 || Object.hasOwn(before.disks ?? {}, device) };
  });
  const isNewMetadata = !equal(before.metadata, after.metadata);
  return combined([needing(ips.length > 0 ? "REPLACE" : isNewMetadata ? "REFRESH" : "NONE"), ...disks]);
}

export interface MemberChange {
  before: PreservedState;
  /** Null if the config is deleted, and absent if it is not known yet. */
  after?: PreservedState | null;
  /** The bounds of the `applyUpdatesToInstances` that follows, if one does. */
  applied?: Bounds;
  /** Absent if the group is not known. */
  host?: Host;
}

export function impactOnMember({ before, after, applied, host }: MemberChange): Impact<never> {
  // A proactive group sees that the VM is out of date, and may get to it first.
  const own = equal(before, after) ? [] : (host?.proactive ?? []);
  const all = [...(applied ? [applied] : []), ...own];
  if (all.length === 0) {
    const unless = host
      ? []
      : ["The plan does not show its group. If that is proactive, it updates the VM by its own policy."];
    return { level: "live", causes: [], notes: unless };
  }
  const bounds = {
    floor: harshest(...all.map(({ floor }) => floor)),
    ceiling: harshest(...all.map(({ ceiling }) => ceiling)),
  };
  const pending = host?.isBehind ?? true;
  const difference = combined([
    after === undefined ? NOT_KNOWN : differenceOfStates(before, after ?? {}, host?.devices),
    pending ? NOT_KNOWN : needing("NONE"),
  ]);
  const treatment = treatmentOf(difference, bounds);
  const { notes, fails } = reasonsFor(treatment, difference, bounds);
  const why = host ? "The VM may be out of date" : "The plan does not show whether the VM is up to date";
  return {
    level: treatment.level,
    causes: [],
    losses: lossesOf(treatment, difference, 1),
    notes: [
      `${showTreatment(treatment, "Its VM")}.`,
      ...(pending ? [`${why}, and this also gives it its group's current template.`] : []),
      ...(own.length > 0 ? ["Its group is proactive, so the group's update policy applies too."] : []),
      ...notes,
    ],
    fails,
  };
}
