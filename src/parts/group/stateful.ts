// What a group keeps when it re-creates a VM. The API holds each kind of rule as a map.
import { blocks, defaultTo, implying, oneOf, optional, required, text } from "../../core/declare/index.ts";
import type { InstanceGroupManager } from "../../google/types.ts";

interface Rule {
  name?: string;
  autoDelete?: string | null;
}

const FIRST_INTERFACE = "nic0";

const rulesAt = (kind: "disks" | "internalIPs" | "externalIPs") => ({
  read: ({ statefulPolicy }: InstanceGroupManager): Rule[] =>
    Object.entries(statefulPolicy?.preservedState?.[kind] ?? {}).map(([name, rule]) => ({ name, ...rule })),
  write(group: InstanceGroupManager, rules: Rule[]) {
    const byName = Object.fromEntries(rules.map(({ name = FIRST_INTERFACE, ...rule }) => [name, rule]));
    group.statefulPolicy = { preservedState: { ...group.statefulPolicy?.preservedState, [kind]: byName } };
  },
});

const delete_rule = optional(
  implying(oneOf("NEVER", "ON_PERMANENT_INSTANCE_DELETION"), "NEVER"),
  "Whether it is deleted when its VM leaves the group for good.",
  { api: "autoDelete", unset: defaultTo("NEVER") },
);

const ipRules = blocks(
  {
    interface_name: optional(implying(text, FIRST_INTERFACE), "The interface.", { api: "name" }),
    delete_rule,
  },
  { key: ["interface_name"] },
);

export const statefulFields = {
  stateful_disk: optional(
    blocks(
      { device_name: required(text, "The disk's device name in the template.", { api: "name" }), delete_rule },
      { type: "set", key: ["device_name"] },
    ),
    "The disks that each VM keeps.",
    { api: rulesAt("disks") },
  ),
  stateful_internal_ip: optional(ipRules, "The internal IPs that each VM keeps.", { api: rulesAt("internalIPs") }),
  stateful_external_ip: optional(ipRules, "The external IPs that each VM keeps.", { api: rulesAt("externalIPs") }),
};
