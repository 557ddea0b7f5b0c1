// A group or a per-instance config as a plan holds it, in the forms that the model takes.
import { type Attributes, asList, asObject, asText, at, isUnknown, type Value } from "../../core/value.ts";
import { relativePath } from "../../google/kinds/link.ts";
import type { Group } from "../../parts/group/fields.ts";
import type { PreservedState } from "../../parts/group/member.ts";
import { OPEN, textOr, textsOf } from "../../parts/group/values.ts";
import { regionGroupManager } from "../../resources/instance-group-manager/instance-group-manager.ts";
import { toCore } from "../plan-values.ts";

/** The regional type has all that the model reads of either. */
export const asGroup = (planned: Attributes) => toCore(regionGroupManager.fields, planned) as Group;

/** Undefined if a disk or an IP is not known yet. */
export function preservedStateOf(config: Attributes): PreservedState | undefined {
  const state = at(config, "preserved_state", 0);
  const keyed = <T>(kind: string, key: string, read: (entry: Attributes) => T) =>
    Object.fromEntries(asList(at(state, kind)).map((entry) => [asText(at(entry, key)), read(asObject(entry))]));
  const link = (value: Value | undefined) => relativePath(textOr(value, OPEN));
  const ip = (entry: Attributes) => ({
    autoDelete: textOr(entry.auto_delete, OPEN),
    ipAddress: { address: link(at(entry, "ip_address", 0, "address")) },
  });
  const keys = { disk: "device_name", internal_ip: "interface_name", external_ip: "interface_name" };
  const isOpen = ([kind, key]: [string, string]) =>
    isUnknown(at(state, kind)) || asList(at(state, kind)).some((entry) => isUnknown(at(entry, key)));
  if (Object.entries(keys).some(isOpen)) return undefined;
  return {
    metadata: textsOf(at(state, "metadata") as Attributes | undefined),
    disks: keyed("disk", keys.disk, (disk) => ({
      source: link(disk.source),
      mode: textOr(disk.mode, OPEN),
      autoDelete: textOr(disk.delete_rule, OPEN),
    })),
    internalIPs: keyed("internal_ip", keys.internal_ip, ip),
    externalIPs: keyed("external_ip", keys.external_ip, ip),
  };
}
