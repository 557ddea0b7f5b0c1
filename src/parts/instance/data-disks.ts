import {
  asText,
  blocks,
  defaultTo,
  fieldsOf,
  int64,
  type Maybe,
  optional,
  required,
  type Site,
  shared,
} from "../../core/declare/index.ts";
import { catalogued, diskLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { AttachedDisk, Instance } from "../../google/types.ts";
import { diskInterface } from "../disk/fields.ts";
import { appendDisks, deviceNameField, forceAttachField, modeField } from "./boot-disk.ts";
import { diskKeyFields } from "./disk-keys.ts";

export const disksIn = ({ disks = [] }: Instance, type: "SCRATCH" | "PERSISTENT"): AttachedDisk[] =>
  disks.filter((disk) => !disk.boot && (disk.type === "SCRATCH") === (type === "SCRATCH"));

export const attachedDisks = blocks(
  {
    source: required(diskLink, "The disk."),
    device_name: deviceNameField,
    mode: modeField,
    force_attach: forceAttachField,
    ...diskKeyFields,
  },
  { key: ["source"] },
);

const localSsds = blocks({
  interface: required(diskInterface, "How it is attached."),
  size: optional(int64(375), "The size in GB.", { api: "diskSizeGb", unset: defaultTo(375) }),
  device_name: deviceNameField,
});

export const dataDiskFields = {
  scratch_disk: optional(localSsds, "Local SSDs. Those that come with the machine type are kept.", {
    api: {
      read: (vm: Instance) => disksIn(vm, "SCRATCH"),
      write(body: Instance, disks: AttachedDisk[], site: Site) {
        const diskType = catalogued("diskTypes").expand("local-ssd", site);
        const local: AttachedDisk = { type: "SCRATCH", autoDelete: true, initializeParams: { diskType } };
        appendDisks(
          body,
          disks.map((disk) => ({ ...disk, ...local })),
        );
      },
    },
    unset: shared({ describe: (disk: { device_name: Maybe<string> }) => `local SSD ${asText(disk.device_name)}` }),
  }),
  attached_disk: optional(attachedDisks, "Further disks. Those that others attach are kept.", {
    api: {
      read: (vm: Instance) => disksIn(vm, "PERSISTENT"),
      // As in the incumbent, the boot disk's interface is theirs too.
      write(
        body: Instance,
        disks: AttachedDisk[],
        { owner }: Site<{ boot_disk: Maybe<{ interface: Maybe<string> }> }>,
      ) {
        const bus: AttachedDisk = { interface: asText(fieldsOf(owner.boot_disk).interface).toUpperCase() || undefined };
        appendDisks(
          body,
          disks.map((disk) => ({ ...disk, ...bus })),
        );
      },
    },
    unset: shared({ describe: (disk: { source: Maybe<string> }) => `disk ${lastSegment(asText(disk.source))}` }),
  }),
};
