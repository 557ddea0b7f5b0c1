/** A VM's plain settings: each in the form that it reads back in, and the rules between them. */
import { invalid, required } from "../../errors.ts";
import { nameOf } from "../../world.ts";
import { checkDistinct, checkLabels, checkName } from "../checks.ts";
import { canonicalType, findMachineType, type MachineType, platformsOf } from "../machine-types.ts";
import { linkTo, projectOf, scopeOf } from "../paths.ts";
import { policyLinks } from "../policies.ts";
import { defaultAccountOf } from "../projects.ts";
import { inSameLocation, resolve, type Subject } from "../references.ts";
import type { Instance, Metadata, ServiceAccount } from "../shapes.ts";
import { same } from "../store.ts";
import { canonicalPartnerMetadata } from "./partner-metadata.ts";
import { canonicalScheduling } from "./scheduling.ts";

const ATTACHABLE_GPUS = /^nvidia-tesla-(t4|p4|p100|v100|k80)(-vws)?$/;
/** Only those of their types that come with local SSDs have any. */
const NO_LOCAL_SSD = "e2 n4 n4a n4d c3 c3d c4 c4a c4d h3 h4d m4 t2a t2d".split(" ");
const CONFIDENTIAL_SERIES = { SEV: ["n2d", "c2d", "c3d", "c4d"], SEV_SNP: ["n2d"], TDX: ["c3", "a3"] };

/** The API promises no order for a set. This one is seldom the order sent, so a client that relies on it fails. */
const backwards = <T>(items: T[], key: (item: T) => string) => items.toSorted((a, b) => (key(a) < key(b) ? 1 : -1));

/** A seeded VM may have a type that the emulator does not know. */
export function machineTypeOf(instance: Instance): MachineType {
  const name = nameOf(instance.machineType ?? "");
  return findMachineType(name) ?? { name, series: name.replace(/-.*/, ""), cpus: 0, memoryMb: 0 };
}

export function canonicalMachineType(subject: Subject, link: string | undefined): string {
  const field = "resource.machineType";
  const path = inSameLocation(subject, field, resolve(subject, field, required(field, link), "machineTypes"));
  const type = findMachineType(nameOf(path));
  if (!type)
    throw invalid(
      field,
      link,
      `Machine type with name '${nameOf(path)}' does not exist in zone '${nameOf(scopeOf(path))}'.`,
    );
  return linkTo(`${scopeOf(path)}/machineTypes/${canonicalType(type).name}`);
}

export function canonicalTags(items: string[] = []): string[] {
  if (items.length > 64) throw invalid("resource.tags.items", items.length, "At most 64 tags are allowed.");
  return backwards([...new Set(items)], (tag) => tag).map((tag) => checkName("resource.tags.items", tag));
}

export function canonicalMetadata({ items = [] }: Metadata = {}): Metadata {
  const field = "resource.metadata.items";
  let total = 0;
  for (const { key = "", value = "" } of items) {
    if (!/^[\w-]{1,128}$/.test(key))
      throw invalid(`${field}.key`, key, "Must be a match of regex '[a-zA-Z0-9-_]{1,128}'");
    if (Buffer.byteLength(value) > 256 * 1024) throw invalid(field, key, "A value may hold at most 256 KB.");
    total += key.length + Buffer.byteLength(value);
  }
  if (total > 512 * 1024) throw invalid(field, total, "Metadata may hold at most 512 KB.");
  checkDistinct(
    `${field}.key`,
    items.map(({ key }) => key),
  );
  return { items: backwards(items, ({ key = "" }) => key) };
}

export function canonicalAccounts(subject: Subject, accounts: ServiceAccount[] = []): ServiceAccount[] {
  const field = "resource.serviceAccounts";
  if (accounts.length > 1) throw invalid(field, accounts.length, "Only one service account is supported.");
  return accounts.map(({ email, scopes = [] }) => {
    if (email !== "default" && !/^[^@\s]+@[^@\s]+$/.test(email ?? ""))
      throw invalid(`${field}[0].email`, email, "Must be an email address.");
    const alias = scopes.find((scope) => !/^(https:\/\/|(openid|email|profile)$)/.test(scope));
    if (alias !== undefined)
      throw invalid(`${field}[0].scopes`, alias, "One or more of the service account scopes are invalid.");
    return {
      email: email === "default" ? defaultAccountOf(projectOf(subject.path)) : email,
      scopes: backwards([...new Set(scopes)], (scope) => scope),
    };
  });
}

export const canonicalPlatform = (platform: string | undefined) =>
  /^(automatic)?$/i.test(platform ?? "") ? undefined : platform;

/** A machine type's own GPUs stand in where none are asked for. */
export function canonicalAccelerators(
  subject: Subject,
  instance: Instance,
  wanted: Instance["guestAccelerators"] = [],
) {
  const field = "resource.guestAccelerators";
  const { gpus } = machineTypeOf(instance);
  if (gpus && wanted.length === 0) {
    return [
      {
        acceleratorCount: gpus.count,
        acceleratorType: linkTo(`${scopeOf(subject.path)}/acceleratorTypes/${gpus.type}`),
      },
    ];
  }
  return wanted.map(({ acceleratorCount = 0, acceleratorType }) => {
    if (acceleratorCount < 1) throw invalid(`${field}.acceleratorCount`, acceleratorCount, "Must be greater than 0.");
    const path = resolve(subject, `${field}.acceleratorType`, acceleratorType, "acceleratorTypes");
    return { acceleratorCount, acceleratorType: linkTo(inSameLocation(subject, `${field}.acceleratorType`, path)) };
  });
}

function canonicalAffinity(affinity: Instance["reservationAffinity"]): Instance["reservationAffinity"] {
  const specific = affinity?.consumeReservationType === "SPECIFIC_RESERVATION";
  if (specific !== Boolean(affinity?.key) || specific !== Boolean(affinity?.values?.length)) {
    throw invalid(
      "resource.reservationAffinity",
      affinity,
      "A key and values go with SPECIFIC_RESERVATION, and only with it.",
    );
  }
  return affinity?.consumeReservationType && affinity;
}

/** Google accepts the performance monitoring unit STANDARD, and leaves it out of reads. */
export const echoedUnit = <T extends string>(unit: T | undefined) => (unit === "STANDARD" ? undefined : unit);

function canonicalFeatures(features: Instance["advancedMachineFeatures"] = {}): Instance["advancedMachineFeatures"] {
  const field = "resource.advancedMachineFeatures";
  const { threadsPerCore, visibleCoreCount, turboMode } = features;
  if (threadsPerCore && threadsPerCore !== 1 && threadsPerCore !== 2)
    throw invalid(`${field}.threadsPerCore`, threadsPerCore, "Must be 1 or 2.");
  if (turboMode && turboMode !== "ALL_CORE_MAX")
    throw invalid(`${field}.turboMode`, turboMode, "Must be ALL_CORE_MAX.");
  const result = {
    ...features,
    performanceMonitoringUnit: echoedUnit(features.performanceMonitoringUnit),
    threadsPerCore: threadsPerCore || undefined,
    visibleCoreCount: visibleCoreCount || undefined,
  };
  return same(result, {}) ? undefined : result;
}

/** The settings that insert and update both take. One left out is unset, or gets its default. */
export function canonicalSettings(subject: Subject, request: Instance, current?: Instance): Instance {
  checkLabels(request.labels);
  const unchanged = (field: keyof Instance) => current && same(current[field], request[field]);
  const machineType = unchanged("machineType")
    ? request.machineType
    : canonicalMachineType(subject, request.machineType);
  return {
    advancedMachineFeatures: canonicalFeatures(request.advancedMachineFeatures),
    canIpForward: request.canIpForward ?? false,
    deletionProtection: request.deletionProtection ?? false,
    description: request.description,
    displayDevice: request.displayDevice,
    eraseWindowsVssSignature: request.eraseWindowsVssSignature || undefined,
    guestAccelerators: canonicalAccelerators(subject, { machineType }, request.guestAccelerators),
    labels: request.labels,
    machineType,
    metadata: canonicalMetadata(request.metadata),
    minCpuPlatform: canonicalPlatform(request.minCpuPlatform),
    networkPerformanceConfig: request.networkPerformanceConfig,
    partnerMetadata: canonicalPartnerMetadata(request.partnerMetadata),
    postKeyRevocationActionType: request.postKeyRevocationActionType,
    reservationAffinity: canonicalAffinity(request.reservationAffinity),
    resourcePolicies: unchanged("resourcePolicies")
      ? request.resourcePolicies
      : policyLinks(subject, request.resourcePolicies, 1),
    scheduling: canonicalScheduling(request.scheduling, machineTypeOf({ machineType })),
    serviceAccounts: canonicalAccounts(subject, request.serviceAccounts),
    tags: { items: canonicalTags(request.tags?.items) },
    workloadIdentityConfig: request.workloadIdentityConfig,
  };
}

export function canonicalShielding(
  instance: Instance,
  wanted: Instance["shieldedInstanceConfig"],
): Instance["shieldedInstanceConfig"] {
  const field = "resource.shieldedInstanceConfig";
  const boot = instance.disks?.find((disk) => disk.boot);
  if (!boot?.guestOsFeatures?.some(({ type }) => type === "UEFI_COMPATIBLE")) {
    if (Object.values(wanted ?? {}).includes(true)) throw invalid(field, wanted, "Needs a UEFI-compatible boot disk.");
    return undefined;
  }
  return { enableSecureBoot: false, enableVtpm: true, enableIntegrityMonitoring: true, ...wanted };
}

/** Every change of shape ends here, so a change in several calls must be valid after each of them. */
export function checkFit(instance: Instance): void {
  const type = machineTypeOf(instance);
  const {
    minCpuPlatform,
    scheduling = {},
    guestAccelerators = [],
    confidentialInstanceConfig: confidential,
  } = instance;
  const misfit = (field: keyof Instance, why: string) => invalid(`resource.${field}`, instance[field], why);
  const platforms = type.series === "e2" ? [] : platformsOf(type);
  if (minCpuPlatform && type.cpus > 0 && !platforms.includes(minCpuPlatform)) {
    throw misfit("minCpuPlatform", `The machine type ${type.name} does not run on this CPU platform.`);
  }
  const migrates = scheduling.onHostMaintenance === "MIGRATE";
  if (type.series === "e2" && !migrates && !scheduling.preemptible) {
    throw misfit("scheduling", "e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible.");
  }
  for (const { acceleratorType = "", acceleratorCount } of guestAccelerators) {
    const fits = type.gpus
      ? nameOf(acceleratorType).startsWith(type.gpus.type) && acceleratorCount === type.gpus.count
      : type.cpus === 0 || (type.series === "n1" && ATTACHABLE_GPUS.test(nameOf(acceleratorType)));
    if (!fits) throw misfit("guestAccelerators", `The machine type ${type.name} cannot have these accelerators.`);
    if (migrates) throw misfit("scheduling", "Instances with guest accelerators do not support live migration.");
  }
  const technology =
    confidential?.confidentialInstanceType ?? (confidential?.enableConfidentialCompute ? "SEV" : undefined);
  if (technology && type.cpus > 0 && !CONFIDENTIAL_SERIES[technology].includes(type.series)) {
    throw misfit("confidentialInstanceConfig", `The machine type ${type.name} does not support ${technology}.`);
  }
  const localSsds = instance.disks?.filter((disk) => disk.type === "SCRATCH").length ?? 0;
  if (type.localSsds ? localSsds !== type.localSsds : localSsds > 0 && NO_LOCAL_SSD.includes(type.series)) {
    throw misfit("machineType", `This machine type cannot have ${localSsds} local SSDs.`);
  }
}
