// A template as a plan holds it, turned into properties that can be compared. State has the server's spellings and
// defaults, and the plan of a new template has the config's, so both are brought to one form.

import { fieldsAlong } from "../../core/declare/field.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  filterKeys,
  isObject,
  isUnknown,
  mapValues,
  type Path,
  put,
  unknownPaths,
  type Value,
} from "../../core/value.ts";
import { parseReference, relativePath } from "../../google/kinds/link.ts";
import { expandScope } from "../../google/kinds/scopes.ts";
import { lastSegment } from "../../google/place.ts";
import type { Difference } from "../../parts/group/action.ts";
import { devicesOf, differenceBetween } from "../../parts/group/difference.ts";
import { DEFAULT_NETWORK, DEFAULT_TIER, diskDefaults, schedulingDefaults } from "../../parts/template/defaults.ts";
import type { Properties } from "../../parts/template/preview.ts";
import { resourceLoaders } from "../loaders.ts";
import { holdsOnlyZeros } from "../plan-values.ts";
import { TEMPLATES } from "./neighbours.ts";
import { under } from "./rule.ts";

/** These describe the template itself, or steer a provider. Any other attribute, known here or not, describes the VM. */
const ITS_OWN = under(
  "",
  `id name name_prefix description project region self_link self_link_unique numeric_id creation_timestamp timeouts
   metadata_fingerprint tags_fingerprint terraform_labels deletion_policy max_disruption filter most_recent`,
);
const OUTPUTS_OF_NIC = under("", "name parent_nic_name ipv6_access_type subnetwork_project");
const DECLARED = (await resourceLoaders[TEMPLATES[0] ?? ""]?.())?.fields ?? {};

/** Whether a config may leave it to the server. An unknown value elsewhere can only come from the config. */
function isLeftToServer(path: Path): boolean {
  const field = fieldsAlong(DECLARED, path).at(-1);
  return field !== undefined && (field.unset.computed || ["keep", "reset"].includes(field.unset.policy));
}
/** Stands for a value that is not known. No real value equals it. */
const OPEN = "\0";

const without = (block: Value | undefined, names: readonly string[]) =>
  filterKeys(asObject(block), (name) => !names.includes(name));
const named = (value: Value | undefined) => lastSegment(asText(value));
const sorted = (items: Value[]) => items.map((item) => JSON.stringify(item)).sort();
/** An unknown list or map has one unknown entry. */
const entriesOf = (value: Value | undefined): Value[] => (value === OPEN ? [{ open: OPEN }] : asList(value));
const mapOf = (value: Value | undefined): Attributes => (value === OPEN ? { [OPEN]: OPEN } : asObject(value));

/** In a map, a key with an empty value is still a key. */
const pairsOf = (value: Value | undefined) => sorted(Object.entries(mapOf(value)));

function diskOf(disk: Attributes, index: number, scratchIndex: number): Attributes {
  const isScratch = disk.type === "SCRATCH";
  const usual = diskDefaults(index, scratchIndex);
  const { device_name, disk_type, disk_size_gb, labels, resource_policies, ...rest } = disk;
  return {
    ...rest,
    boot: index === 0 || disk.boot === true,
    deviceName: device_name || usual.deviceName,
    type: disk.type || usual.type,
    mode: disk.mode || usual.mode,
    interface: disk.interface || "SCSI",
    disk_type: named(disk_type) || (isScratch ? "local-ssd" : "pd-standard"),
    disk_size_gb: disk_size_gb || (isScratch ? 375 : 0),
    source: relativePath(asText(disk.source)),
    source_image: relativePath(asText(disk.source_image)),
    source_snapshot: relativePath(asText(disk.source_snapshot)),
    labels: pairsOf(labels),
    resource_policies: resource_policies === OPEN ? OPEN : asList(resource_policies).map(named),
  };
}

function nicOf(nic: Attributes, { project, region }: Attributes): Attributes {
  const placed = (link: Value | undefined, home: Value | undefined, location: Value | undefined) => {
    const reference = parseReference(asText(link));
    return reference
      ? [reference.project ?? home ?? "", reference.location ?? location ?? "", reference.name]
      : (link ?? null);
  };
  const access = (configs: Value | undefined) =>
    entriesOf(configs).map((config) => ({
      ...without(config, ["name", "public_ptr_domain_name", "external_ipv6", "external_ipv6_prefix_length"]),
      network_tier: at(config, "network_tier") || DEFAULT_TIER,
    }));
  return {
    ...without(nic, OUTPUTS_OF_NIC),
    // A subnetwork says which network it is in.
    network: nic.subnetwork || nic.network_attachment ? null : placed(nic.network || DEFAULT_NETWORK, project, ""),
    subnetwork: placed(nic.subnetwork, nic.subnetwork_project || project, region),
    stack_type: nic.stack_type || "IPV4_ONLY",
    access_config: access(nic.access_config),
    ipv6_access_config: access(nic.ipv6_access_config),
  };
}

function schedulingOf(given: Attributes): Attributes {
  const usual = schedulingDefaults(given.provisioning_model, Boolean(given.preemptible));
  const affinities = entriesOf(given.node_affinities).map((one) => ({
    ...asObject(one),
    values: sorted(entriesOf(at(one, "values"))),
  }));
  return {
    ...given,
    // The default of hashicorp/google's schema, and not the server's.
    automatic_restart: given.automatic_restart ?? true,
    on_host_maintenance: given.on_host_maintenance || usual.onHostMaintenance,
    provisioning_model: given.provisioning_model || usual.provisioningModel,
    instance_termination_action: given.instance_termination_action || (usual.instanceTerminationAction ?? null),
    node_affinities: sorted(affinities),
  };
}

/** `template` holds no unknown. Only the parts that the comparison tells apart get the API's names and shapes. */
function propertiesOf(template: Attributes): Properties {
  const {
    machine_type,
    metadata,
    metadata_startup_script: script,
    labels,
    effective_labels,
    tags,
    disk,
    ...more
  } = template;
  const { network_interface, scheduling, service_account, guest_accelerator, resource_policies, ...rest } = more;
  const disks = entriesOf(disk).map((one) => asObject(one));
  const scratch = disks.filter(({ type }) => type === "SCRATCH");
  const items = Object.entries({ ...mapOf(metadata), ...(script ? { "startup-script": script } : {}) });
  const properties: Attributes = {
    // A block that is there with nothing in it is as good as none.
    ...filterKeys(without(rest, ITS_OWN), (name) => !holdsOnlyZeros(rest[name])),
    machineType: named(machine_type),
    metadata: { items: items.map(([key, value]) => ({ key, value })) },
    labels: { ...mapOf(labels), ...mapOf(effective_labels) },
    tags: { items: sorted(entriesOf(tags)) },
    disks: disks.map((one, index) => diskOf(one, index, scratch.indexOf(one))),
    networkInterfaces: entriesOf(network_interface).map((nic) => nicOf(asObject(nic), template)),
    scheduling: schedulingOf(asObject(entriesOf(scheduling)[0])),
    serviceAccounts: entriesOf(service_account).map((account) => ({
      email: at(account, "email") || "default",
      scopes: sorted([...new Set(entriesOf(at(account, "scopes")).flatMap((scope) => expandScope(asText(scope))))]),
    })),
    guestAccelerators: entriesOf(guest_accelerator).filter((card) => at(card, "count") !== 0),
    resource_policies: resource_policies === OPEN ? OPEN : asList(resource_policies).map(named),
    // Its settings are on by default, so here a block of zeros does say something.
    shielded_instance_config: entriesOf(rest.shielded_instance_config).map((block) =>
      mapValues(asObject(block), String),
    ),
  };
  return properties as Properties;
}

export const devicesIn = (template: Attributes) => devicesOf(propertiesOf(template));

/** Only a look-up tells what "debian-cloud/debian-12" names. It is taken to be the stored image that it fits. */
function isShortFor(written: string, stored: string): boolean {
  const [, project, family, name] =
    /^projects\/([^/]+)\/global\/images\/(family\/)?([^/]+)$/.exec(relativePath(stored)) ?? [];
  const tail = `${family ?? ""}${name}`;
  return (
    name !== undefined &&
    [name, tail, `${project}/${name}`, `${project}/${tail}`, `global/images/${tail}`].includes(written)
  );
}

function withStoredImages(before: Attributes, after: Attributes): Attributes {
  const stored = asList(before.disk).map((disk) => asText(at(disk, "source_image")));
  return asList(after.disk).reduce<Attributes>((template, disk, index) => {
    const image = stored.find((one) => isShortFor(asText(at(disk, "source_image")), one));
    return image ? put(template, ["disk", index, "source_image"], image) : template;
  }, after);
}

/** `isOpen` says whether the config is why a value of `after` is unknown, where the server could be. */
export function differenceOfTemplates(
  before: Attributes,
  after: Attributes,
  isOpen: (path: Path) => boolean,
): Difference {
  // The provider works the labels out from the config, and the server adds none.
  const isUnset = (path: Path) => isLeftToServer(path) && path[0] !== "effective_labels" && !isOpen(path);
  const filled = (fill: (path: Path) => Value) => {
    const visit = (value: Value, path: Path): Value => {
      if (isUnknown(value)) return isUnset(path) ? null : fill(path);
      if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
      return isObject(value) ? mapValues(value, (item, name) => visit(item, [...path, name])) : value;
    };
    const next = withStoredImages(before, asObject(visit(after, [])));
    return propertiesOf({
      ...next,
      project: next.project || (before.project ?? null),
      region: next.region || (before.region ?? null),
    });
  };
  const old = propertiesOf(before);
  const most = differenceBetween(
    old,
    filled(() => OPEN),
  );
  if (unknownPaths(after).every(isUnset)) return most;
  return {
    ...most,
    least: differenceBetween(
      old,
      filled((path) => at(before, ...path) ?? null),
    ).least,
  };
}
