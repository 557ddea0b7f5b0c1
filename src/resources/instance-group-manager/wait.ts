// `wait_for_instances`. An operation on a group ends when the change is accepted, long before its VMs have it.
import { asText, countOf, type Members, type Reader, warning } from "../../core/declare/index.ts";
import { mustExist, readList, withQuery } from "../../google/address.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import { labelOf, lastSegment } from "../../google/place.ts";
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import type { Group } from "../../parts/group/fields.ts";
import { isOffTarget, proactiveBounds } from "../../parts/group/policy.ts";

type Vm = compute.Schema$ManagedInstance;

const MOST_NAMED = 3;
const MOST_ERRORS = 5;

const addressOf = ({ id }: Group) => addressOfLink(asText(id));

function showActions({ currentActions }: InstanceGroupManager): string {
  const busy = Object.entries(currentActions ?? {}).filter(([action, count]) => action !== "none" && count);
  return busy.length > 0 ? ` (${busy.map(([action, count]) => `${count} ${action}`).join(", ")})` : "";
}

async function pending(state: Group, reader: Reader): Promise<string | undefined> {
  const group = mustExist<InstanceGroupManager>(await reader.get(addressOf(state)));
  const { status } = group;
  if (!status?.isStable) return `The group is not stable${showActions(group)}.`;
  const wantsUpdated = asText(state.wait_for_instances_status).toUpperCase() === "UPDATED";
  const { hasStatefulConfig, perInstanceConfigs } = status.stateful ?? {};
  const lag = [
    isOffTarget(group) && "Some VMs are not on their version's template.",
    status.allInstancesConfig?.effective === false && "Some VMs lack the current all_instances_config.",
    wantsUpdated &&
      hasStatefulConfig &&
      perInstanceConfigs?.allEffective === false &&
      "Some per-instance configs are not applied.",
  ].find((text) => text !== false && typeof text === "string");
  // A group is also stable just before it begins to roll.
  if (proactiveBounds(group)) return lag;
  if (lag && wantsUpdated) {
    const why =
      "Its update policy is OPPORTUNISTIC, so that would not change by itself, and Steady did not wait for it.";
    reader.warn(warning(`Group ${labelOf(state)} is stable, but not updated`, `${lag} ${why}`));
  }
  return undefined;
}

const healthOf = ({ instanceHealth = [] }: Vm) =>
  instanceHealth.map(({ detailedHealthState }) => detailedHealthState).find((state) => state !== "HEALTHY");
const isUp = (vm: Vm) => vm.instanceStatus === "RUNNING" && !healthOf(vm);

/** One line for each trouble, with the VMs that have it. */
function byTrouble(troubles: [vm: string, trouble: string][]): string[] {
  const names = new Map<string, Set<string>>();
  for (const [vm, trouble] of troubles) names.set(trouble, (names.get(trouble) ?? new Set<string>()).add(vm));
  const lines = [...names].map(([trouble, vms]) => {
    const more = vms.size > MOST_NAMED ? ` and ${vms.size - MOST_NAMED} more` : "";
    return `${[...vms].slice(0, MOST_NAMED).join(", ")}${more}: ${trouble}`;
  });
  const rest = lines.splice(MOST_ERRORS);
  return rest.length > 0 ? [...lines, `And ${countOf(rest.length, "other error")}.`] : lines;
}

/** A VM that could not be made leaves the list of members, and so does the error of an update above the ceiling. */
async function recentErrors(state: Group, reader: Reader): Promise<[string, string][]> {
  const answer = await reader.get(withQuery(`${addressOf(state)}/listErrors`, { maxResults: "50" }));
  const page: compute.Schema$InstanceGroupManagersListErrorsResponse = answer.status === "found" ? answer.body : {};
  return (page.items ?? []).map(({ instanceActionDetails: details, error }) => [
    lastSegment(details?.instance ?? "A VM"),
    `${error?.message} (${error?.code})`,
  ]);
}

async function examine(state: Group, reader: Reader) {
  const vms = mustExist<Vm[]>(await readList<Vm>(`${addressOf(state)}/listManagedInstances`, reader));
  const own = vms.flatMap((vm) => {
    const errors = (vm.lastAttempt?.errors?.errors ?? []).map(({ message, code }) => `${message} (${code})`);
    const health = healthOf(vm);
    const troubles = [...errors, ...(health ? [`Its health is ${health}.`] : [])];
    return troubles.map((trouble): [string, string] => [lastSegment(vm.instance ?? ""), trouble]);
  });
  const up = vms.filter(isUp).length;
  return {
    troubles: [
      `${up} of its ${countOf(vms.length, "VM")} ${up === 1 ? "is" : "are"} up.`,
      ...byTrouble(own.length > 0 ? own : await recentErrors(state, reader)),
    ],
    isNoneUp: vms.length > 0 && up === 0,
  };
}

export const members: Members<Group> = { isAwaited: (state) => state.wait_for_instances === true, pending, examine };
