/** Managed instance groups, zonal and regional. */
import { ApiError, alreadyExists, inUse, invalid, required, staleFingerprint } from "../../errors.ts";
import { asPatch, patched } from "../../merge-patch.ts";
import { flag, int32, listOf, message, text } from "../../shape.ts";
import type { JsonObject } from "../../types.ts";
import { setMembers } from "../balancing/members.ts";
import { type Collection, checkUnused } from "../collection.ts";
import type { Subject } from "../references.ts";
import { discard } from "../store.ts";
import { autoscalerOf, type Fleet, instanceGroupOf, isCount, ledgerPath, openFleet } from "./fleet.ts";
import { checkFleet, memberActions, onFleet } from "./member-actions.ts";
import { calculate, storedGroup } from "./policy.ts";
import { groupReads } from "./reads.ts";
import { checkCeiling } from "./roll.ts";
import { settle } from "./settle.ts";
import { type Amount, Manager } from "./shapes.ts";
import { release } from "./stateful.ts";
import { removeVm } from "./work.ts";

function rewrite(fleet: Fleet, request: Manager, subject: Subject): void {
  const { group } = fleet;
  if (request.fingerprint && request.fingerprint !== group.fingerprint)
    throw staleFingerprint("instance group manager");
  // Named ports change through the instance group.
  Object.assign(group, storedGroup({ ...request, namedPorts: group.namedPorts }, subject, group));
  calculate(group);
  checkCeiling(fleet);
}

function patch(fleet: Fleet, body: JsonObject, subject: Subject): void {
  const { group } = fleet;
  const sent = Manager(body, "resource") ?? {};
  const request = patched(Manager, group, body);
  // `versions` overrides `instanceTemplate`, unless the latter alone is new.
  if (sent.instanceTemplate && !sent.versions?.length && sent.instanceTemplate !== group.instanceTemplate)
    request.versions = undefined;
  // The incumbent's tests move a group to the shape ANY and leave its redistribution unsaid.
  const isUneven = (sent.distributionPolicy?.targetShape ?? "EVEN") !== "EVEN";
  if (isUneven && !sent.updatePolicy?.instanceRedistributionType)
    request.updatePolicy = { ...request.updatePolicy, instanceRedistributionType: "NONE" };
  // They also expect a selection that is sent to lose the rank that it leaves out.
  Object.assign(
    request.instanceFlexibilityPolicy?.instanceSelections ?? {},
    sent.instanceFlexibilityPolicy?.instanceSelections,
  );
  // A number takes the place of a percentage, and the other way round.
  for (const name of ["maxSurge", "maxUnavailable"] as const) {
    const amount: Amount = sent.updatePolicy?.[name] ?? {};
    if (request.updatePolicy && (amount.fixed ?? amount.percent) !== undefined) request.updatePolicy[name] = amount;
  }
  rewrite(fleet, request, subject);
}

function resize({ world, path, group }: Fleet, size: number): void {
  if (size < 0) throw invalid("size", size, "Must be greater than or equal to 0.");
  if (group.region && (autoscalerOf(world, path)?.autoscalingPolicy?.mode ?? "OFF") !== "OFF")
    throw new ApiError(
      412,
      "conditionNotMet",
      "Resizing of autoscaled regional managed instance groups is not allowed. If you want to manually adjust target size remove the autoscaler or set autoscaling policy mode to OFF.",
    );
  group.targetSize = size;
}

export const instanceGroupManagers: Collection<Manager> = {
  name: "instanceGroupManagers",
  kind: "instanceGroupManager",
  apis: { zones: "instanceGroupManagers", regions: "regionInstanceGroupManagers" },
  shape: Manager,
  operationPrefix: "compute.instanceGroupManagers.",
  unprefixed: ["patch"],
  create(request, subject) {
    if (subject.world.get(instanceGroupOf(subject.path))) throw alreadyExists(instanceGroupOf(subject.path));
    const fleet = openFleet(subject, storedGroup(request, subject));
    // VMs that an earlier group of this name left behind are not this one's.
    fleet.ledger.members = [];
    checkFleet(fleet);
    settle(fleet);
    return fleet.group;
  },
  sample: (fields) => ({ targetSize: 1, ...fields }),
  checkDelete(group, subject) {
    const { world, path } = subject;
    if (isCount(world, path, group) && group.name?.startsWith("gke-")) throw inUse(path, "a node pool");
    checkUnused(subject, instanceGroupOf(path));
  },
  deleted(group, subject) {
    const { world, path } = subject;
    if (!isCount(world, path, group)) {
      const fleet = openFleet(subject, group);
      for (const member of fleet.ledger.members.filter(({ action }) => action !== "ABANDONING")) {
        removeVm(fleet, member);
        release(fleet, member);
      }
    }
    world.put(ledgerPath(path), undefined);
    setMembers(world, instanceGroupOf(path), []);
    discard(world, instanceGroupOf(path));
  },
  actions: {
    ...memberActions,
    patch: onFleet(asPatch(Manager), patch, { verb: "PATCH" }),
    update: onFleet(
      Manager,
      (fleet, body, subject) => {
        const { name, zone, region } = fleet.group;
        rewrite(fleet, { name, ...body, zone, region }, subject);
      },
      { verb: "PUT" },
    ),
    resize: onFleet(message({}), (fleet, _body, { query }) => resize(fleet, Number(required("size", query.size))), {
      query: { size: /^-?\d{1,9}$/ },
    }),
    resizeAdvanced: onFleet(message({ targetSize: int32, noCreationRetries: flag }), (fleet, body) => {
      const before = new Set(fleet.ledger.members);
      resize(fleet, required("resource.targetSize", body.targetSize));
      settle(fleet);
      for (const member of fleet.ledger.members)
        if (body.noCreationRetries && !before.has(member)) member.action = "CREATING_WITHOUT_RETRIES";
    }),
    setInstanceTemplate: onFleet(message({ instanceTemplate: text }), (fleet, body, subject) =>
      rewrite(fleet, { ...fleet.group, instanceTemplate: body.instanceTemplate, versions: undefined }, subject),
    ),
    setTargetPools: onFleet(message({ fingerprint: text, targetPools: listOf(text) }), (fleet, body, subject) =>
      rewrite(fleet, { ...fleet.group, targetPools: [], ...body }, subject),
    ),
  },
  reads: groupReads,
};
