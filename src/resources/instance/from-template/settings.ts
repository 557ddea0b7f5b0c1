// A template's properties in the terms of a VM's arguments.
import {
  asText,
  entryOf,
  equal,
  type FieldPath,
  filterKeys,
  type Maybe,
  mapValues,
  recordOf,
  type Settings,
  type Site,
  settingsIn,
  UNKNOWN,
  withValueAt,
} from "../../../core/declare/index.ts";
import type { Disk } from "../../../google/types.ts";
import type { InstanceWithDisk } from "../../../parts/instance/boot-disk.ts";
import { wholeMetadata } from "../../../parts/instance/metadata.ts";
import { digestOf, type Properties } from "../../../parts/template/preview.ts";
import { type Vm, virtualMachine, vmField } from "../fields.ts";
import { disksFor, ownDeviceName, sizeOf } from "./disks.ts";
import type { TemplateModel } from "./template.ts";

/** The arguments that a template supplies, by its property. */
const ARGUMENTS = {
  description: ["description"],
  machineType: ["machine_type"],
  minCpuPlatform: ["min_cpu_platform"],
  guestAccelerators: ["guest_accelerator"],
  displayDevice: ["enable_display"],
  shieldedInstanceConfig: ["shielded_instance_config"],
  advancedMachineFeatures: ["advanced_machine_features"],
  confidentialInstanceConfig: ["confidential_instance_config"],
  networkPerformanceConfig: ["network_performance_config"],
  reservationAffinity: ["reservation_affinity"],
  scheduling: ["scheduling"],
  disks: ["boot_disk", "scratch_disk", "attached_disk"],
  networkInterfaces: ["network_interface"],
  canIpForward: ["can_ip_forward"],
  tags: ["tags"],
  labels: ["effective_labels"],
  metadata: ["metadata"],
  partnerMetadata: ["partner_metadata"],
  serviceAccounts: ["service_account"],
  workloadIdentityConfig: ["workload_identity_config"],
  resourcePolicies: ["resource_policies"],
  resourceManagerTags: ["params"],
  keyRevocationActionType: ["key_revocation_action_type"],
} as const satisfies Partial<Record<keyof Properties, readonly (keyof Vm)[]>>;

export const CARRIED: readonly (keyof Vm)[] = Object.values(ARGUMENTS).flat();

const carriedFields = filterKeys<unknown>(virtualMachine.fields, (name) => CARRIED.some((one) => one === name));

function settingsOf(properties: Properties, site: Site): Partial<Vm> {
  const [boot] = disksFor("boot_disk", properties);
  const params = boot?.source ? undefined : boot?.initializeParams;
  const disks = properties.disks?.filter((disk) => disk.boot || disk.source || disk.type === "SCRATCH");
  const vm: InstanceWithDisk = {
    ...properties,
    disks: disks?.map((disk) => ({ ...disk, deviceName: ownDeviceName(disk), diskSizeGb: sizeOf(disk) })),
    $bootDisk: boot && params && ({ ...params, sizeGb: sizeOf(boot), type: params.diskType } as Disk),
  };
  const tags = properties.resourceManagerTags;
  const unread = {
    params: tags ? { resource_manager_tags: tags } : null,
    boot_disk: {
      interface: boot?.interface,
      initialize_params: params ? { resource_manager_tags: params.resourceManagerTags } : null,
    },
  };
  return settingsIn<Vm>(carriedFields, vm, unread, site);
}

type Texts = Readonly<Record<string, Maybe<string>>>;

/**
 * A template is remembered and foretold with digests in place of its metadata. This puts back the texts that the read or
 * the VM has. One that neither has is unknown, unless it stays as it was.
 */
function revealed(olds: Texts[], next: Texts, textOf: (key: string) => Maybe<string>): [Texts[], Texts] {
  const now = mapValues(next, (digest, key) => {
    const stays = olds.every((old) => entryOf(old, key) === digest);
    return digest === UNKNOWN ? digest : (textOf(key) ?? (stays ? digest : UNKNOWN));
  });
  const inTermsOfNow = (old: Texts) =>
    mapValues(old, (digest, key) => (digest === entryOf(next, key) ? now[key] : digest));
  return [olds.map(inTermsOfNow), now];
}

/** Where an unknown argument of the template lands in the VM's. Nowhere, if the VM has no argument for it. */
export function placeOfUnknown([name, ...rest]: FieldPath, { disks = [] }: Properties): FieldPath | undefined {
  const inVm = (...steps: (string | number)[]) => steps as readonly (string | number)[] as FieldPath;
  if (name === "disk") {
    const inParams = { source_image: "image", source_snapshot: "snapshot", disk_size_gb: "size", labels: "labels" };
    const [index, field] = rest;
    const param = Object.entries(inParams).find(([key]) => key === field)?.[1];
    return param && disks[Number(index)]?.boot ? inVm("boot_disk", "initialize_params", param) : undefined;
  }
  if (name === "labels" || name === "effective_labels" || name === "terraform_labels")
    return vmField("effective_labels");
  if (name === "metadata_startup_script") return vmField("metadata", "startup-script");
  if (name === "instance_description") return vmField("description");
  if (name === "resource_manager_tags") return vmField("params");
  // A template has a list of one here, and a VM a block.
  const steps = rest.slice(0, rest[0] === "local_ssd_recovery_timeout" ? 1 : undefined);
  return CARRIED.some((one) => one === name) ? inVm(asText(name), ...steps) : undefined;
}

/** `site` is the VM as it is. */
export function settingsOfAll(
  olds: readonly Properties[],
  { contents, properties, unknown = [] }: TemplateModel,
  site: Site<Vm>,
): Pick<Settings<Vm>, "was" | "now"> {
  const vm = site.owner;
  const open = unknown.flatMap(({ path }) => [placeOfUnknown(path, contents)].filter((place) => place !== undefined));
  const given = settingsOf(contents, site);
  let now = open.reduce((all, path) => withValueAt(all, path, UNKNOWN), given);
  // The note has the default network for an interface whose subnetwork it lacks.
  for (const [name, index, field] of open) {
    if (name === "network_interface" && (field === "subnetwork" || field === "network_attachment"))
      now = withValueAt(now, vmField(name, Number(index), "network"), null);
  }
  // Each plan of a VM whose template stays compares that with itself.
  const settingsOfOld = (old: Properties) => (old === contents ? given : settingsOf(old, site));
  // Scheduling settings are valid only together, so without an old template they all follow the new one.
  let was = olds.length > 0 ? olds.map(settingsOfOld) : [{ scheduling: vm.scheduling }];

  const read = properties && settingsOf(properties, site);
  const held = wholeMetadata(vm);
  for (const name of ["metadata", "partner_metadata"] as const) {
    if (now[name] === UNKNOWN) continue;
    const next = recordOf(now[name]);
    const onVm = (key: string) =>
      name === "metadata" && digestOf(entryOf(held, key)) === entryOf(next, key) ? entryOf(held, key) : undefined;
    const [before, after] = revealed(
      was.map((old) => recordOf(old[name])),
      next,
      (key) => entryOf(read?.[name], key) ?? onVm(key),
    );
    was = was.map((old, index) => ({ ...old, [name]: before[index] }));
    now = { ...now, [name]: after };
  }
  return { was, now };
}

/** Without zero values, which one request spells out and another omits. */
function pruned(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value || undefined;
  const inner = Array.isArray(value)
    ? value.map(pruned)
    : filterKeys(mapValues({ ...value }, pruned), (key) => key !== "fingerprint");
  return Object.values(inner).some((item) => item !== undefined) ? inner : undefined;
}

/** The properties in which two templates differ, although they give the VM's arguments the same values. */
export function unmodelledBetween(
  old: Properties,
  next: Properties,
  isHidden: (name: keyof Vm) => boolean,
  site: Site,
) {
  const [was, now] = [settingsOf(old, site), settingsOf(next, site)];
  const argumentsOf: Partial<Record<keyof Properties, readonly (keyof Vm)[]>> = {
    ...ARGUMENTS,
    // The beta repeats `shieldedInstanceConfig` under its old name.
    shieldedVmConfig: ARGUMENTS.shieldedInstanceConfig,
  };
  return (Object.keys({ ...old, ...next }) as (keyof Properties)[]).filter(
    (property) =>
      !equal(pruned(old[property]), pruned(next[property])) &&
      (argumentsOf[property] ?? []).every((name) => !isHidden(name) && equal(was[name], now[name])),
  );
}
