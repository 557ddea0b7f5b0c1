import { loss } from "../../core/cost/loss.ts";
import { type Fields, optional, required } from "../../core/declare/field.ts";
import { blocks } from "../../core/declare/kind.ts";
import {
  advising,
  atCreation,
  type Call,
  type Difference,
  defer,
  method,
  refuse,
  replace,
  when,
} from "../../core/declare/method.ts";
import { bool, int64, text } from "../../core/declare/scalars.ts";
import { knownText } from "../../core/scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  equal,
  isUnknown,
  type JsonObject,
  mapValues,
  textAt,
} from "../../core/value.ts";
import { post } from "../../google/collection.ts";
import { keepingBundled } from "../../google/kinds/bundled.ts";
import { hashOfKey } from "../../google/kinds/keys.ts";
import { catalogued, diskLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import { appendDisks, diskInterface, diskMode } from "./boot-disk.ts";
import { diskKeyFields } from "./disk-keys.ts";
import { plannedMachineType } from "./machine.ts";
import { RANKS } from "./ranks.ts";

const disksIn = (vm: JsonObject, type: "SCRATCH" | "PERSISTENT") =>
  asList(vm.disks)
    .map((disk) => asObject(disk))
    .filter((disk) => !disk.boot && (disk.type === "SCRATCH") === (type === "SCRATCH"));

export const detachCall = (vm: string, deviceName: string, rest?: Partial<Call>): Call =>
  post(vm, "detachDisk", undefined, { query: { deviceName }, ...rest });

const entriesOf = (list: Difference["from"]) => asList(list).map((entry) => asObject(entry));
const counterpart = (disk: Attributes, list: Attributes[]) => list.find(({ source }) => equal(source, disk.source));

/** Whether the disk can stay attached as it is. */
function stays(disk: Attributes, list: Attributes[]): boolean {
  const other = counterpart(disk, list);
  return other !== undefined && equal(disk.mode, other.mode) && equal(disk.device_name, other.device_name);
}

/** A new mode or device name takes a detach and an attach. The other disks are not touched. */
const attachDisks = method("detachDisk, attachDisk", "interrupt", ({ address, have, want, request }) => {
  const [held, wanted] = [entriesOf(have.attached_disk ?? null), entriesOf(want.attached_disk ?? null)];
  const detach = held
    .filter((disk) => !stays(disk, wanted))
    .map(({ source, device_name }) =>
      detachCall(address, asText(device_name), {
        rank: RANKS.release,
        losses: [loss("diskUse", lastSegment(asText(source)))],
      }),
    );
  const attach = wanted.flatMap((disk, index) => {
    if (stays(disk, held)) return [];
    const { forceAttach, ...body } = disksIn(request, "PERSISTENT")[index] ?? {};
    return [post(address, "attachDisk", body, { level: "live", query: forceAttach ? { forceAttach: "true" } : {} })];
  });
  return [
    ...detach,
    ...attach,
    ...(isUnknown(want.attached_disk) ? [post(address, "attachDisk", {}, { level: "live" })] : []),
  ];
});

/** The first disk that the config gives a key which it is not encrypted with. */
function rekeyed({ from, to }: Difference): Attributes | undefined {
  return entriesOf(to).find((disk) => {
    const held = counterpart(disk, entriesOf(from));
    if (!held) return false;
    const raw = knownText(disk.disk_encryption_key_raw);
    const wrongKey = raw !== "" && hashOfKey(raw) !== held.disk_encryption_key_sha256;
    return wrongKey || knownText(disk.kms_key_self_link) !== asText(held.kms_key_self_link);
  });
}

const cannotRekey = advising(refuse, (difference) => {
  const name = lastSegment(asText(rekeyed(difference)?.source));
  return `Disk ${name} is not encrypted with the key that the config gives, and attaching a disk cannot change its key.`;
});

function onlyKeysDiffer({ from, to, after }: Difference): boolean {
  const [held, wanted] = [entriesOf(from), entriesOf(to)];
  return (
    after.world.memory.imported === true &&
    !isUnknown(to) &&
    held.length === wanted.length &&
    wanted.every((disk) => stays(disk, held))
  );
}

const attached = blocks(
  {
    source: required(diskLink, "The disk."),
    device_name: optional(text, "Its name under /dev/disk/by-id/google-*.", { unset: "keep" }),
    mode: optional(diskMode, "Whether it can be written.", { default: "READ_WRITE" }),
    force_attach: optional(bool, "Attach a regional disk even if another VM has it.", {
      api: { write: "forceAttach" },
      via: [atCreation],
    }),
    ...mapValues(diskKeyFields, (field) => ({ ...field, via: undefined })),
  },
  { key: ["source"] },
);

const scratch = blocks({
  interface: required(diskInterface, "How it is attached."),
  size: optional(int64(375), "The size in GB.", { api: "diskSizeGb", default: 375 }),
  device_name: optional(text, "Its name under /dev/disk/by-id/google-*.", { unset: "keep" }),
});

export const dataDiskFields: Fields = {
  scratch_disk: optional(scratch, "Local SSDs. Those that come with the machine type are kept.", {
    api: {
      read: (vm) => disksIn(vm, "SCRATCH"),
      write(body, disks, scope) {
        const initializeParams = { diskType: catalogued("diskTypes").expand("local-ssd", scope) };
        appendDisks(
          body,
          asList(disks).map((disk) => ({ ...asObject(disk), type: "SCRATCH", autoDelete: true, initializeParams })),
        );
      },
    },
    shared: { describe: (disk) => `local SSD ${textAt(disk, "device_name")}` },
    via: [keepingBundled("bundledLocalSsds", plannedMachineType), replace],
  }),
  attached_disk: optional(attached, "Further disks. Those that others attach are kept.", {
    api: {
      read: (vm) => disksIn(vm, "PERSISTENT"),
      // As in the incumbent, the boot disk's interface is theirs too.
      write(body, disks, { root }) {
        const shared = asText(at(root, "boot_disk", "interface")).toUpperCase() || undefined;
        appendDisks(
          body,
          asList(disks).map((disk) => ({ ...asObject(disk), interface: shared })),
        );
      },
    },
    shared: { describe: (disk) => `disk ${lastSegment(textAt(disk, "source"))}` },
    via: [
      when("a disk that stays is given another key", (difference) => rekeyed(difference) !== undefined, cannotRekey),
      when("the VM was imported, and state only lacks a disk's key", onlyKeysDiffer, defer),
      attachDisks,
    ],
  }),
};
