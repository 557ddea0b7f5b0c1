/** The objects that are the same in every project, and that no request can change. */
import { notFound } from "../errors.ts";
import type { Method } from "../router.ts";
import type { JsonObject } from "../types.ts";
import { nameOf, parentOf, type World } from "../world.ts";
import { diskTypes } from "./disks.ts";
import { listQuery, listReply, page } from "./lists.ts";
import { regions, zones, zonesOf } from "./locations.ts";
import { allPlatforms, findMachineType, machineTypes } from "./machine-types.ts";
import { linkTo, regionOf, scopeOf } from "./paths.ts";
import { PROJECT, scopeIn } from "./routes.ts";
import { digest } from "./store.ts";

interface Catalogue {
  kind: string;
  /** What its methods and its list are named after, if not the kind. */
  api?: string;
  parent: string;
  names: string[];
  /** Undefined if there is no such object. */
  describe(path: string): JsonObject | undefined;
}

const catalogues: Catalogue[] = [
  {
    kind: "zone",
    parent: "zones",
    names: zones,
    describe: (path) =>
      zones.includes(nameOf(path))
        ? {
            status: "UP",
            region: linkTo(`${scopeOf(path)}/regions/${regionOf(path)}`),
            availableCpuPlatforms: allPlatforms,
          }
        : undefined,
  },
  {
    kind: "region",
    parent: "regions",
    names: regions,
    describe: (path) =>
      regions.includes(nameOf(path))
        ? { status: "UP", zones: zonesOf(nameOf(path)).map((zone) => linkTo(`${scopeOf(path)}/zones/${zone}`)) }
        : undefined,
  },
  {
    kind: "diskType",
    parent: "zones/{zone}/diskTypes",
    names: [...diskTypes.keys()],
    describe(path) {
      const type = diskTypes.get(nameOf(path));
      return type && { zone: linkTo(scopeOf(path)), defaultDiskSizeGb: String(type.blankGb) };
    },
  },
  {
    kind: "diskType",
    api: "regionDiskType",
    parent: "regions/{region}/diskTypes",
    names: [...diskTypes.keys()],
    describe(path) {
      const type = diskTypes.get(nameOf(path));
      return type && { region: linkTo(scopeOf(path)), defaultDiskSizeGb: String(type.blankGb) };
    },
  },
  {
    kind: "machineType",
    parent: "zones/{zone}/machineTypes",
    names: machineTypes.map((type) => type.name),
    describe(path) {
      const type = findMachineType(nameOf(path));
      if (!type) return undefined;
      return {
        zone: nameOf(scopeOf(path)),
        guestCpus: type.cpus,
        memoryMb: type.memoryMb,
        isSharedCpu: type.sharedCpu ?? false,
        ...(type.gpus && {
          accelerators: [{ guestAcceleratorType: type.gpus.type, guestAcceleratorCount: type.gpus.count }],
        }),
        ...(type.localSsds && { bundledLocalSsds: { defaultInterface: "NVME", partitionCount: type.localSsds } }),
      };
    },
  },
];

function objectAt({ kind, describe }: Catalogue, path: string): JsonObject {
  const fields = describe(path);
  if (!fields) throw notFound(path);
  const name = nameOf(path);
  const id = String(digest(name).readUInt32BE());
  const creationTimestamp = "1969-12-31T16:00:00.000-08:00";
  return { kind: `compute#${kind}`, id, creationTimestamp, name, description: name, ...fields, selfLink: linkTo(path) };
}

export function catalogueMethods(world: World): Method[] {
  const methods = catalogues.flatMap((catalogue): Method[] => {
    const { kind, api = kind, parent, names } = catalogue;
    const parentIn = (params: Record<string, string>) =>
      `${scopeIn(world, params).replace(/\/global$/, "")}/${nameOf(parent)}`;
    return [
      {
        id: `compute.${api}s.get`,
        verb: "GET",
        path: `${PROJECT}/${parent}/{name}`,
        serve: ({ params }) => objectAt(catalogue, `${parentIn(params)}/${params.name}`),
      },
      {
        id: `compute.${api}s.list`,
        verb: "GET",
        path: `${PROJECT}/${parent}`,
        query: listQuery,
        serve({ params, query }) {
          const path = parentIn(params);
          const objects = names.map((name) => objectAt(catalogue, `${path}/${name}`));
          return listReply(path, api, page(objects, query, objects.flatMap(Object.keys)));
        },
      },
    ];
  });
  const getProject: Method["serve"] = ({ params }) => world.need(parentOf(scopeIn(world, params)));
  return [...methods, { id: "compute.projects.get", verb: "GET", path: PROJECT, serve: getProject }];
}
