import { notFound } from "../errors.ts";
import type { World } from "../world.ts";
import { completeNetwork } from "./network-defaults.ts";
import { addPublicImages } from "./public-images.ts";
import type { Metadata } from "./shapes.ts";
import { digest, fingerprint, identity, save } from "./store.ts";

export const numberOf = (project: string) => String(100_000_000_000 + digest(project).readUInt32BE() * 200);

export const defaultAccountOf = (project: string) => `${numberOf(project)}-compute@developer.gserviceaccount.com`;

export const projectMetadata = (items: Metadata["items"] = []): Metadata => ({
  kind: "compute#metadata",
  fingerprint: fingerprint(items),
  ...(items.length > 0 && { items }),
});

/** Returns a project's id, given that or its number. A project comes into being when its id is first used. */
export function openProject(world: World, idOrNumber: string): string {
  const path = `projects/${idOrNumber}`;
  if (/^\d+$/.test(idOrNumber)) {
    const id = world.get<{ id: string }>(`projectNumbers/${idOrNumber}`)?.id;
    if (id) return id;
  }
  if (!/^[a-z][-a-z0-9.:]*$/.test(idOrNumber)) throw notFound(path);
  if (world.get(path)) return idOrNumber;

  world.put(`projectNumbers/${numberOf(idOrNumber)}`, { id: idOrNumber });
  world.put(path, {
    ...identity(world, path, "project"),
    commonInstanceMetadata: projectMetadata(),
    defaultNetworkTier: "PREMIUM",
    defaultServiceAccount: defaultAccountOf(idOrNumber),
    xpnProjectStatus: "UNSPECIFIED_XPN_PROJECT_STATUS",
  });
  const network = `${path}/global/networks/default`;
  save(
    world,
    network,
    completeNetwork(world, network, { ...identity(world, network, "network"), autoCreateSubnetworks: true }),
  );
  addPublicImages(world, idOrNumber);
  return idOrNumber;
}
