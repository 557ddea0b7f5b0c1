import { required } from "../errors.ts";
import type { Method } from "../router.ts";
import type { World } from "../world.ts";
import { checkName } from "./checks.ts";
import { action, type Collection, setLabels } from "./collection.ts";
import { storedKey } from "./encryption.ts";
import { keys } from "./index-keys.ts";
import { projectOf } from "./paths.ts";
import { usualFeatures } from "./public-images.ts";
import { PROJECT, scopeIn } from "./routes.ts";
import { Deprecation, type Disk, Image } from "./shapes.ts";
import { fromSource, imageOfFamily } from "./sources.ts";
import { update } from "./store.ts";

const sourceOf = (image: Image) =>
  image.sourceDisk || image.sourceImage || image.sourceSnapshot || image.rawDisk?.source;

export const images: Collection<Image> = {
  name: "images",
  kind: "image",
  apis: { global: "images" },
  shape: Image,
  creating: "PENDING",
  deleting: () => "DELETING",
  checkInsert: (request) => required("resource.sourceDisk", sourceOf(request)),
  create(request, subject) {
    if (request.family) checkName("resource.family", request.family);
    const { fields, sizeGb } = fromSource(subject, request);
    return {
      storageLocations: ["us"],
      ...request,
      ...fields,
      diskSizeGb: sizeGb ?? request.diskSizeGb ?? "10",
      enableConfidentialCompute: false,
      imageEncryptionKey: storedKey("resource.imageEncryptionKey", request.imageEncryptionKey),
      rawDisk: request.rawDisk && { containerType: "TAR" },
      sourceType: "RAW",
    };
  },
  sample: (fields) =>
    sourceOf(fields) ? fields : { architecture: "X86_64", guestOsFeatures: usualFeatures, ...fields },
  deleted(_image, { world, path }) {
    for (const disk of world.find(keys.disksFrom(path))) {
      update<Disk>(world, disk, (object) => {
        object.sourceImage = undefined;
      });
    }
  },
  actions: {
    setLabels: setLabels({ instant: true }),
    deprecate: action(Deprecation, {
      apply(image, status) {
        image.deprecated = (status.state ?? "ACTIVE") === "ACTIVE" ? undefined : status;
      },
    }),
  },
};

export function familyMethods(world: World): Method[] {
  const newest = ({ project = "", zone = "-", name = "" }: Record<string, string>) =>
    imageOfFamily(world, projectOf(scopeIn(world, zone === "-" ? { project } : { project, zone })), name);
  return [
    {
      id: "compute.images.getFromFamily",
      verb: "GET",
      path: `${PROJECT}/global/images/family/{name}`,
      serve: ({ params }) => newest(params),
    },
    {
      id: "compute.imageFamilyViews.get",
      verb: "GET",
      path: `${PROJECT}/zones/{zone}/imageFamilyViews/{name}`,
      serve: ({ params }) => ({ image: newest(params) }),
    },
  ];
}
