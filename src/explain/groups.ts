// Joins the changes of a plan to templates, managed groups and per-instance configs.
import { type Attributes, asObject, type JsonObject } from "../core/value.ts";
import { groupOf } from "../parts/group/values.ts";
import { asGroup } from "../provider/incumbent/group-values.ts";
import { hostOf } from "../provider/incumbent/groups.ts";
import {
  GROUPS,
  groupKey,
  keyOfTemplate,
  MEMBERS,
  type Neighbours,
  TEMPLATES,
  withoutUniqueId,
} from "../provider/incumbent/neighbours.ts";
import { devicesIn } from "../provider/incumbent/template-values.ts";
import { withUnknowns } from "../provider/plan-values.ts";
import type { PlannedChange, Reading } from "./change.ts";
import { Templates } from "./templates.ts";

interface Group {
  address: string;
  state: Attributes;
  change?: PlannedChange;
}

const templatesOf = (group: Attributes) =>
  (groupOf(asGroup(group)).versions ?? []).map((one) => one.instanceTemplate ?? "");

export class Joins {
  private readonly templates: Templates;
  private readonly groups = new Map<string, Group>();
  /** For each template, a group that still has it when the engine deletes it, unless the create comes first. */
  private readonly users = new Map<string, Group>();

  constructor(plan: JsonObject, reading: Reading) {
    this.templates = new Templates(plan, reading);
    for (const { type, address, values, isData } of reading.objects) {
      if (isData || !GROUPS.includes(type)) continue;
      const state = asObject(withUnknowns(values, undefined));
      this.groups.set(groupKey(state), { address, state });
    }
    for (const change of reading.changes) {
      const { type, address, before: state } = change;
      if (state && GROUPS.includes(type)) this.groups.set(groupKey(state), { address, state, change });
    }
    for (const group of this.groups.values()) {
      if (group.change?.steps.includes("delete")) continue;
      for (const key of templatesOf(group.state)) this.users.set(withoutUniqueId(key), group);
    }
  }

  neighboursOf(change: PlannedChange): Neighbours {
    if (!MEMBERS.includes(change.type))
      return { differenceOf: (from, to) => this.templates.differenceOf(change, from, to) };
    const group = this.groups.get(groupKey(change.before ?? {}));
    if (!group) return {};
    const templates = templatesOf(group.state).map((key) => this.templates.contentsOf(key));
    const devices = templates.every((one) => one !== undefined) ? templates.flatMap(devicesIn) : undefined;
    return {
      host: { ...hostOf(group.state, group.change?.action === "update" ? group.change.after : null), devices },
    };
  }

  /** Why the order of the engine's steps will fail a change. No provider is told that order. */
  failuresOf({ type, before, after, steps }: PlannedChange): string[] {
    if (!before) return [];
    const isDeletedFirst = TEMPLATES.includes(type) && steps[0] === "delete" && before.deletion_policy !== "ABANDON";
    const user = isDeletedFirst ? this.users.get(keyOfTemplate(before)) : undefined;
    if (!user) return [];
    const inUse = `${user.address} uses this template, and Google refuses to delete one that is in use.`;
    if (after) return [`${inUse} Give the template a name_prefix in place of a name, and create_before_destroy.`];
    // A deleted block's create_before_destroy is in the state, where a plan does not show it.
    const next = user.change?.after ?? user.state;
    const keeps = templatesOf(next).some((key) => withoutUniqueId(key) === keyOfTemplate(before));
    return keeps ? [`${inUse} Give the group another template first.`] : [];
  }
}
