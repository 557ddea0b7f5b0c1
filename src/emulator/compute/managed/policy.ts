/** A group's settings as they read back, and the combinations that Google refuses. */
import { invalid, required } from "../../errors.ts";
import { nameOf } from "../../world.ts";
import { checkDistinct, checkLabels } from "../checks.ts";
import { zonesOf } from "../locations.ts";
import { findMachineType } from "../machine-types.ts";
import { linkTo, projectOf, regionOf } from "../paths.ts";
import { numberOf } from "../projects.ts";
import { checkSameRegion, lookUp, resolve, type Subject } from "../references.ts";
import { same } from "../store.ts";
import { templateAt } from "../templates/instantiate.ts";
import { SIZE_OF } from "./fleet.ts";
import { type Amount, LEVELS, type Level, type Manager, type Version } from "./shapes.ts";

const BASE_NAME = /^[a-z]([-a-z0-9]{0,57}|[-a-z0-9]{0,51}-#{1,10}(\[\d{1,10}\])?)$/;
const POLICY = "resource.updatePolicy";
const LEAST_FOR_PERCENT = 10;

export const exceeds = (one: Level, other: Level) => LEVELS.indexOf(one) > LEVELS.indexOf(other);
export const hasStatefulPolicy = ({ statefulPolicy }: Manager) =>
  Object.values(statefulPolicy?.preservedState ?? {}).some((rules) => Object.keys(rules ?? {}).length > 0);

function checkedAmount(field: string, { fixed, percent }: Amount = {}): Amount | undefined {
  if (fixed && percent) throw invalid(field, { fixed, percent }, "Only one of fixed and percent may be given.");
  if ((fixed ?? 0) < 0 || (percent ?? 0) < 0 || (percent ?? 0) > 100)
    throw invalid(field, fixed ?? percent, "Is out of range.");
  if (percent || (percent === 0 && fixed === undefined)) return { percent };
  return fixed === undefined ? undefined : { fixed };
}

function storedVersions(request: Manager, subject: Subject): Version[] {
  const field = "resource.versions";
  const given = request.versions?.length
    ? request.versions
    : [{ instanceTemplate: required("resource.instanceTemplate", request.instanceTemplate) }];
  if (given.length > 2) throw invalid(field, given.length, "At most 2 versions are allowed.");
  const versions = given.map(({ name, instanceTemplate, targetSize }) => {
    const [path, { properties }] = templateAt(
      subject,
      `${field}.instanceTemplate`,
      required(`${field}.instanceTemplate`, instanceTemplate),
    );
    const { disks = {}, internalIPs, externalIPs } = request.statefulPolicy?.preservedState ?? {};
    const missing = [
      ...Object.keys(disks).filter((device) => !properties?.disks?.some(({ deviceName }) => deviceName === device)),
      ...Object.keys({ ...internalIPs, ...externalIPs }).filter(
        (nic) => !properties?.networkInterfaces?.some((other) => other.name === nic),
      ),
    ];
    if (missing[0])
      throw invalid("resource.statefulPolicy", missing[0], `Is not defined in the instance template '${path}'.`);
    for (const { subnetwork } of properties?.networkInterfaces ?? [])
      if (subnetwork)
        checkSameRegion(subject, `${field}.instanceTemplate`, resolve(subject, field, subnetwork, "subnetworks"));
    return { name, instanceTemplate: linkTo(path), targetSize: checkedAmount(`${field}.targetSize`, targetSize) };
  });
  if (versions.filter(({ targetSize }) => !targetSize).length !== 1)
    throw invalid(field, "", "Exactly one version must leave targetSize unset.");
  checkDistinct(
    field,
    versions.map(({ instanceTemplate }) => instanceTemplate),
  );
  return versions;
}

function storedDistribution(
  { region, distributionPolicy: policy }: Manager,
  { path }: Subject,
): Manager["distributionPolicy"] {
  const field = "resource.distributionPolicy";
  if (!region) {
    if (policy) throw invalid(field, policy, "Only a regional group has one.");
    return undefined;
  }
  const offered = zonesOf(regionOf(path));
  const names = policy?.zones?.length ? policy.zones.map(({ zone = "" }) => nameOf(zone)) : offered.slice(0, 3);
  const stray = names.find((zone) => !offered.includes(zone));
  if (stray !== undefined) throw invalid(`${field}.zones`, stray, `Must be a zone of ${regionOf(path)}.`);
  checkDistinct(`${field}.zones`, names);
  const zones = names.toSorted().map((zone) => ({ zone: linkTo(`projects/${projectOf(path)}/zones/${zone}`) }));
  return { targetShape: policy?.targetShape ?? "EVEN", zones };
}

function storedUpdatePolicy(group: Manager, before: Manager | undefined): Manager["updatePolicy"] {
  const { updatePolicy: given = {}, distributionPolicy: spread, targetSize = 0 } = group;
  const zones = spread?.zones?.length ?? 1;
  const amount = (name: "maxSurge" | "maxUnavailable", usual: number) => {
    const value = checkedAmount(`${POLICY}.${name}`, given[name]) ?? { fixed: usual };
    if (value.fixed && value.fixed < zones)
      throw invalid(
        `${POLICY}.${name}.fixed`,
        value.fixed,
        `Fixed updatePolicy.${name} for regional managed instance group has to be either 0 or at least equal to the number of zones.`,
      );
    // Discovery says this of every group, but the incumbent's tests give a small zonal one a percentage.
    if (
      spread &&
      value.percent &&
      targetSize < LEAST_FOR_PERCENT &&
      value.percent !== before?.updatePolicy?.[name]?.percent
    )
      throw invalid(
        `${POLICY}.${name}.percent`,
        value.percent,
        `Percent updatePolicy.${name} for regional managed instance group is only allowed for regional managed instance groups with size at least ${LEAST_FOR_PERCENT}.`,
      );
    return value;
  };
  const isEven = spread?.targetShape === "EVEN";
  const policy = {
    type: "OPPORTUNISTIC" as const,
    minimalAction: "REPLACE" as const,
    replacementMethod: "SUBSTITUTE" as const,
    minReadySec: 0,
    instanceRedistributionType: spread && (isEven ? ("PROACTIVE" as const) : ("NONE" as const)),
    ...given,
    maxSurge: amount("maxSurge", given.replacementMethod === "RECREATE" ? 0 : zones),
    maxUnavailable: amount("maxUnavailable", zones),
  };
  const refused = (name: keyof typeof policy, why: string) => invalid(`${POLICY}.${name}`, policy[name], why);
  const isZero = ({ fixed, percent }: Amount) => !fixed && !percent;
  if (isZero(policy.maxSurge) && isZero(policy.maxUnavailable))
    throw refused("maxUnavailable", "maxSurge and maxUnavailable cannot both be 0.");
  if (policy.replacementMethod === "RECREATE" && !isZero(policy.maxSurge))
    throw refused("maxSurge", "maxSurge must be equal to 0 when replacement method is set to RECREATE.");
  if (exceeds(policy.minimalAction, policy.mostDisruptiveAllowedAction ?? "REPLACE"))
    throw refused("minimalAction", "Must not be more disruptive than mostDisruptiveAllowedAction.");
  if (policy.minReadySec < 0 || policy.minReadySec > 3600) throw refused("minReadySec", "Must be from 0 to 3600.");
  if (policy.instanceRedistributionType === "PROACTIVE" && !isEven)
    throw refused("instanceRedistributionType", "Needs a regional group whose target shape is EVEN.");
  return policy;
}

/** For a group with a stateful policy or a per-instance config. */
export function checkStateful({ updatePolicy: policy = {} }: Manager, isAutoscaled: boolean): void {
  if (isAutoscaled) throw invalid("resource.statefulPolicy", "", "A stateful group cannot be autoscaled.");
  if (policy.instanceRedistributionType === "PROACTIVE")
    throw invalid(`${POLICY}.instanceRedistributionType`, "PROACTIVE", "A stateful regional group needs NONE.");
  if (policy.type === "PROACTIVE" && policy.replacementMethod !== "RECREATE")
    throw invalid(
      `${POLICY}.replacementMethod`,
      policy.replacementMethod,
      "A stateful group needs RECREATE for a proactive update.",
    );
}

function storedHealing(
  { autoHealingPolicies: policies = [] }: Manager,
  subject: Subject,
): Manager["autoHealingPolicies"] {
  const field = "resource.autoHealingPolicies";
  if (policies.length > 1) throw invalid(field, policies.length, "At most one policy is allowed.");
  return policies
    .filter(({ healthCheck }) => healthCheck)
    .map(({ healthCheck, initialDelaySec = 0 }) => {
      if (initialDelaySec < 0 || initialDelaySec > 3600)
        throw invalid(`${field}.initialDelaySec`, initialDelaySec, "Must be from 0 to 3600.");
      return {
        healthCheck: linkTo(lookUp(subject, `${field}.healthCheck`, healthCheck, "healthChecks")[0]),
        initialDelaySec,
      };
    });
}

function storedStateful(group: Manager): Manager["statefulPolicy"] {
  if (!hasStatefulPolicy(group)) return undefined;
  const kinds = Object.entries(group.statefulPolicy?.preservedState ?? {}).filter(
    ([, rules]) => Object.keys(rules ?? {}).length > 0,
  );
  const filled = (rules: object = {}) =>
    Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, { autoDelete: "NEVER", ...rule }]));
  return { preservedState: Object.fromEntries(kinds.map(([kind, rules]) => [kind, filled(rules)])) };
}

function storedCommon({ allInstancesConfig }: Manager): Manager["allInstancesConfig"] {
  checkLabels(allInstancesConfig?.properties?.labels);
  const entries = Object.entries(allInstancesConfig?.properties ?? {}).filter(
    ([, map]) => Object.keys(map ?? {}).length > 0,
  );
  return entries.length > 0 ? { properties: Object.fromEntries(entries) } : undefined;
}

function storedFlexibility({
  instanceFlexibilityPolicy: policy,
  region,
}: Manager): Manager["instanceFlexibilityPolicy"] {
  const field = "resource.instanceFlexibilityPolicy";
  const types = Object.values(policy?.instanceSelections ?? {}).flatMap(({ machineTypes = [] }) => machineTypes);
  if (types.length === 0 && !policy?.provisioningModelMix) return undefined;
  if (!region) throw invalid(field, "", "Only a regional group has one.");
  const unknown = types.find((type) => !findMachineType(type));
  if (unknown !== undefined) throw invalid(field, unknown, "Must be the name of a machine type.");
  return policy;
}

function checkFixed(group: Manager, before: Manager): void {
  const fixed = {
    name: ({ name }: Manager) => name,
    "distributionPolicy.zones": (of: Manager) => of.distributionPolicy?.zones?.map(({ zone }) => zone).sort(),
    "targetSizePolicy.mode": (of: Manager) => of.targetSizePolicy?.mode ?? "INDIVIDUAL",
  };
  for (const [field, read] of Object.entries(fixed))
    if (!same(read(group), read(before)))
      throw invalid(`resource.${field}`, read(group), "The field cannot be changed.");
}

export function storedGroup(request: Manager, subject: Subject, before?: Manager): Manager {
  const baseInstanceName = request.baseInstanceName || request.name?.slice(0, 58) || "";
  if (!BASE_NAME.test(baseInstanceName))
    throw invalid("resource.baseInstanceName", baseInstanceName, `Must be a match of regex '${BASE_NAME.source}'`);
  for (const size of Object.values(SIZE_OF))
    if ((request[size] ?? 0) < 0)
      throw invalid(`resource.${size}`, request[size], "Must be greater than or equal to 0.");
  const versions = storedVersions(request, subject);
  const { workloadPolicy } = request.resourcePolicies ?? {};
  const spread = { ...request, distributionPolicy: storedDistribution(request, subject) };
  const group: Manager = {
    ...spread,
    allInstancesConfig: storedCommon(request),
    autoHealingPolicies: storedHealing(request, subject),
    baseInstanceName,
    description: request.description || undefined,
    instanceFlexibilityPolicy: storedFlexibility(request),
    instanceLifecyclePolicy: {
      defaultActionOnFailure: "REPAIR",
      forceUpdateOnRepair: "NO",
      onFailedHealthCheck: "DEFAULT_ACTION",
      ...request.instanceLifecyclePolicy,
    },
    instanceTemplate: versions.find(({ targetSize }) => !targetSize)?.instanceTemplate,
    listManagedInstancesResults: request.listManagedInstancesResults ?? "PAGELESS",
    resourcePolicies: workloadPolicy
      ? {
          workloadPolicy: linkTo(
            lookUp(subject, "resource.resourcePolicies.workloadPolicy", workloadPolicy, "resourcePolicies")[0],
          ),
        }
      : undefined,
    satisfiesPzi: false,
    satisfiesPzs: true,
    serviceAccount: request.serviceAccount || `${numberOf(projectOf(subject.path))}@cloudservices.gserviceaccount.com`,
    standbyPolicy: { mode: "MANUAL", ...request.standbyPolicy },
    statefulPolicy: storedStateful(request),
    targetPools: request.targetPools?.map((link) =>
      linkTo(resolve(subject, "resource.targetPools", link, "targetPools")),
    ),
    targetSize: required("resource.targetSize", request.targetSize),
    targetSizePolicy: { mode: request.targetSizePolicy?.mode === "BULK" ? "BULK" : "INDIVIDUAL" },
    targetStoppedSize: request.targetStoppedSize ?? 0,
    targetSuspendedSize: request.targetSuspendedSize ?? 0,
    updatePolicy: storedUpdatePolicy(spread, before),
    versions,
  };
  if (before) checkFixed(group, before);
  return group;
}

/** Fills in what each fixed number or percentage comes to at the group's size. */
export function calculate({ targetSize: size = 0, updatePolicy = {}, versions = [] }: Manager): void {
  const of = ({ fixed, percent = 0 }: Amount = {}, round = Math.ceil) => fixed ?? round((percent * size) / 100);
  const surge = of(updatePolicy.maxSurge);
  const unavailable = of(updatePolicy.maxUnavailable, Math.floor) || (surge ? 0 : 1);
  updatePolicy.maxSurge = { ...updatePolicy.maxSurge, calculated: surge };
  updatePolicy.maxUnavailable = { ...updatePolicy.maxUnavailable, calculated: unavailable };
  const canary = versions.find(({ targetSize }) => (targetSize?.fixed ?? targetSize?.percent) !== undefined);
  const share = Math.min(size, of(canary?.targetSize));
  for (const version of versions)
    version.targetSize = { ...version.targetSize, calculated: version === canary ? share : size - share };
}
