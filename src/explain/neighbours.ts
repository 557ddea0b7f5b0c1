// The objects that stay, and that a delete takes something from, as a disk's does from its VM.
import type { Level } from "../core/level.ts";
import { deletionOf, effectsOf } from "../core/plan/removal.ts";
import { asText, type Value } from "../core/value.ts";
import { relativePath } from "../google/kinds/link.ts";
import { declarationOf } from "../provider/incumbent/cost.ts";
import { offlineWorld } from "../provider/offline.ts";
import { toCore } from "../provider/plan-values.ts";
import type { PlannedChange, Reading } from "./change.ts";
import type { Surroundings } from "./offline.ts";

export interface Disturbance {
  address: string;
  id: string;
  /** The neighbour's own `max_disruption`. */
  cap: Value;
  level: Level;
}

/** The cap that a change is planned under: the config's, or the stored one if it has left the config. */
export const ownCapOf = ({ before, after, preview }: PlannedChange): Value =>
  (after ? (preview?.written ?? after) : before)?.max_disruption ?? null;

export function disturbancesIn({ objects, changes }: Reading, { facts, claims }: Surroundings) {
  const changeAt = new Map(changes.flatMap((change) => (change.deposed ? [] : [[change.address, change] as const])));
  const managed = new Map(
    objects.flatMap((object) =>
      object.isData ? [] : [[relativePath(asText(object.values.self_link)), object] as const],
    ),
  );
  return ({ type, before, steps }: PlannedChange): Disturbance[] => {
    const resource = declarationOf(type);
    if (!resource || !before || !steps.includes("delete")) return [];
    const deletion = deletionOf(resource, toCore(resource.fields, before), offlineWorld(facts), claims);
    return effectsOf(deletion.steps).flatMap(({ on: { id }, level }) => {
      const neighbour = managed.get(id);
      const change = changeAt.get(neighbour?.address ?? "");
      if (!neighbour || neighbour.values.current_status === "TERMINATED" || change?.steps.includes("delete")) return [];
      const cap = change ? ownCapOf(change) : asText(neighbour.values.max_disruption);
      return [{ address: neighbour.address, id, cap, level }];
    });
  };
}
