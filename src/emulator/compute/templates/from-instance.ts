/** The template that describes an existing VM. */
import { invalid, required } from "../../errors.ts";
import { nameOf, type World } from "../../world.ts";
import { linkTo, pathOf, projectOf } from "../paths.ts";
import { lookUp, type Subject } from "../references.ts";
import type { AttachedDisk, Disk, Image, Instance } from "../shapes.ts";
import { type DiskConfig, SHARED, type Template, type TemplateDisk } from "./shapes.ts";

const FIELD = "resource.sourceInstanceParams.diskConfigs";

function imageFor(world: World, { sourceImage }: Disk, config: DiskConfig): string | undefined {
  const image = pathOf(sourceImage);
  switch (config.instantiateFrom) {
    case "BLANK":
      return undefined;
    case "CUSTOM_IMAGE":
      return required(`${FIELD}.customImage`, config.customImage);
    case "SOURCE_IMAGE_FAMILY": {
      const family = world.get<Image>(image)?.family;
      if (!family) throw invalid(FIELD, config.deviceName, "The disk's image has no family.");
      return `projects/${projectOf(image)}/global/images/family/${family}`;
    }
    default:
      return sourceImage;
  }
}

function diskFor(world: World, attached: AttachedDisk, config: DiskConfig = {}): TemplateDisk[] {
  const { boot, deviceName, mode, type, source = "" } = attached;
  if (config.instantiateFrom === "DO_NOT_INCLUDE") {
    if (boot) throw invalid(FIELD, deviceName, "The boot disk must be included.");
    return [];
  }
  const common = {
    boot,
    deviceName,
    mode,
    type,
    interface: attached.interface,
    autoDelete: config.autoDelete ?? attached.autoDelete,
  };
  if (type === "SCRATCH") return [{ ...common, initializeParams: { diskType: "local-ssd" } }];
  if (mode === "READ_ONLY" || config.instantiateFrom === "ATTACH_READ_ONLY")
    return [{ ...common, mode: "READ_ONLY", source: nameOf(source) }];
  const disk = world.need<Disk>(pathOf(source));
  const sourceImage = imageFor(world, disk, config);
  return [{ ...common, initializeParams: { diskSizeGb: disk.sizeGb, diskType: nameOf(disk.type ?? ""), sourceImage } }];
}

export function propertiesOf(
  { sourceInstance, sourceInstanceParams, properties }: Template,
  subject: Subject,
): Template {
  if (properties) throw invalid("resource.sourceInstance", sourceInstance, "Cannot be given together with properties.");
  const [path, vm] = lookUp<Instance>(subject, "resource.sourceInstance", sourceInstance, "instances");
  const configs = sourceInstanceParams?.diskConfigs ?? [];
  const stray = configs.find(({ deviceName }) => !vm.disks?.some((disk) => disk.deviceName === deviceName));
  if (stray) throw invalid(FIELD, stray.deviceName, "The instance has no such disk.");
  return {
    sourceInstance: linkTo(path),
    properties: {
      ...Object.fromEntries(Object.entries(vm).filter(([field]) => SHARED.includes(field))),
      machineType: nameOf(vm.machineType ?? ""),
      scheduling: vm.scheduling,
      tags: { items: vm.tags?.items },
      resourcePolicies: vm.resourcePolicies?.map(nameOf),
      guestAccelerators: vm.guestAccelerators?.map((card) => ({
        ...card,
        acceleratorType: nameOf(card.acceleratorType ?? ""),
      })),
      disks: vm.disks?.flatMap((disk) =>
        diskFor(
          subject.world,
          disk,
          configs.find(({ deviceName }) => deviceName === disk.deviceName),
        ),
      ),
      // Addresses belong to the one VM.
      networkInterfaces: vm.networkInterfaces?.map(
        ({ network, subnetwork, nicType, stackType, vlan, accessConfigs }) => ({
          network,
          subnetwork,
          nicType,
          stackType,
          vlan,
          accessConfigs: accessConfigs?.map(({ name, networkTier }) => ({ name, networkTier })),
        }),
      ),
    },
  };
}
