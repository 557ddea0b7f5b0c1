// The machines that a regional group may choose from, in place of its template's.
import {
  adapted,
  block,
  blocks,
  bool,
  clear,
  type Difference,
  equal,
  implying,
  integer,
  isEmpty,
  isUnknown,
  optional,
  part,
  required,
  type Scalar,
  setOf,
  text,
  wasImported,
} from "../../core/declare/index.ts";
import { catalogued } from "../../google/kinds/link.ts";
import type { AttachedDisk, compute } from "../../google/types.ts";
import { sourceKey, templateDisk } from "../template/disk.ts";
import { byName } from "../template/kinds.ts";

type Policy = compute.Schema$InstanceGroupManagerInstanceFlexibilityPolicy;
type Selection = compute.Schema$InstanceGroupManagerInstanceFlexibilityPolicyInstanceSelection & { name?: string };
interface Pair {
  key: string;
  value: string;
}

const pairs = blocks(
  { key: required(text, "The key."), value: required(text, "Its value.") },
  { type: "set", key: ["key"] },
);

const pairsAt = (name: "labels" | "resourceManagerTags") => ({
  read: ({ initializeParams }: AttachedDisk): Pair[] =>
    Object.entries(initializeParams?.[name] ?? {}).map(([key, value]) => ({ key, value })),
  write(disk: AttachedDisk, entries: Pair[]) {
    const map = Object.fromEntries(entries.map(({ key, value }) => [key, value]));
    disk.initializeParams = { ...disk.initializeParams, [name]: map };
  },
});

const { storage_pool: _, ...ofTemplate } = templateDisk.fields;
// Nothing inside a set can be left to the server.
const plain = { unset: clear() };
const usually = (kind: Scalar<string>, usual: string) => ({ ...plain, kind: implying(kind, usual) });

const selectionDisk = part<AttachedDisk>()({
  ...ofTemplate,
  type: adapted(ofTemplate.type, usually(ofTemplate.type.kind, "PERSISTENT")),
  boot: optional(bool, "Whether VMs boot from it."),
  device_name: adapted(ofTemplate.device_name, plain),
  mode: adapted(ofTemplate.mode, usually(ofTemplate.mode.kind, "READ_WRITE")),
  interface: adapted(ofTemplate.interface, plain),
  source_image: adapted(ofTemplate.source_image, plain),
  disk_type: adapted(ofTemplate.disk_type, { ...plain, doc: "The disk type." }),
  disk_size_gb: adapted(ofTemplate.disk_size_gb, plain),
  provisioned_iops: adapted(ofTemplate.provisioned_iops, plain),
  provisioned_throughput: adapted(ofTemplate.provisioned_throughput, plain),
  architecture: adapted(ofTemplate.architecture, plain),
  labels: optional(pairs, ofTemplate.labels.doc, { api: pairsAt("labels") }),
  resource_manager_tags: optional(pairs, ofTemplate.resource_manager_tags.doc, { api: pairsAt("resourceManagerTags") }),
  disk_encryption_key: adapted(ofTemplate.disk_encryption_key, { kind: sourceKey }),
});

const selection = part<Selection>()({
  name: required(text, "The name of the selection."),
  rank: optional(integer(), "The lowest rank is tried first."),
  machine_types: required(setOf(byName(catalogued("machineTypes"))), "The machine types, which are equally welcome."),
  min_cpu_platform: optional(text, "The oldest CPU platform that will do."),
  disks: optional(blocks(selectionDisk.fields), "Disks in place of the template's."),
});

export const flexibilityField = optional(
  block({
    instance_selections: optional(blocks(selection.fields, { type: "set", key: ["name"] }), "The choices.", {
      api: {
        read: ({ instanceSelections }: Policy): Selection[] =>
          Object.entries(instanceSelections ?? {}).map(([name, one]) => ({ name, ...one })),
        write(policy: Policy, all: Selection[]) {
          policy.instanceSelections = Object.fromEntries(all.map(({ name, ...one }) => [name, one]));
        },
      },
    }),
  }),
  "Machines for new VMs, in place of the template's. Running VMs stay as they are.",
);

const UNREAD = /^(raw_key|rsa_encrypted_key|source_(image|snapshot)_encryption_key)$/;

/** Without the keys that the API never returns, and without what is empty then. */
function readable(value: unknown): unknown {
  if (typeof value !== "object" || value === null || isUnknown(value)) return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, UNREAD.test(name) ? null : readable(inner)]);
  return Object.fromEntries(entries.filter(([, inner]) => !isEmpty(inner)));
}

export const addsOnlyUnread = (difference: Difference): boolean =>
  wasImported(difference) && equal(readable(difference.from), readable(difference.to));
