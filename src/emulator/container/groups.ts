/** A pool's size is kept only in its Compute instance group managers, one in each zone. */
import { linkTo, pathOf, scopeOf } from "../compute/paths.ts";
import { digest, identity } from "../compute/store.ts";
import { nameOf, type World } from "../world.ts";
import { clusterOf, projectIn, regionIn } from "./paths.ts";
import type { Pool } from "./shapes.ts";

const IDLE_ACTIONS = [
  ..."creating creatingWithoutRetries verifying recreating deleting abandoning".split(" "),
  ..."restarting refreshing suspending resuming stopping starting".split(" "),
];

export const zoneOfGroup = (link: string) => nameOf(scopeOf(pathOf(link)));
export const sizeOfGroup = (world: World, link: string) => Number(world.get(pathOf(link))?.targetSize ?? 0);
export const countNodes = (world: World, pool: Pool | undefined) =>
  (pool?.instanceGroupUrls ?? []).reduce((sum, link) => sum + sizeOfGroup(world, link), 0);

export function resizeGroup(world: World, link: string, size: number): void {
  const group = world.need(pathOf(link));
  world.put(pathOf(link), {
    ...group,
    targetSize: size,
    versions: [{ instanceTemplate: group.instanceTemplate, targetSize: { calculated: size } }],
    currentActions: { none: size, ...Object.fromEntries(IDLE_ACTIONS.map((action) => [action, 0])) },
    fingerprint: digest([link, size]).toString("base64", 0, 8),
  });
}

export function putGroup(world: World, pool: string, link: string, size: number): void {
  const path = pathOf(link);
  const baseInstanceName = nameOf(path).replace(/-grp$/, "");
  world.put(path, {
    ...identity(world, path, "instanceGroupManager"),
    baseInstanceName,
    instanceGroup: linkTo(`${scopeOf(path)}/instanceGroups/${nameOf(path)}`),
    instanceTemplate: linkTo(
      `projects/${projectIn(pool)}/regions/${regionIn(pool)}/instanceTemplates/${baseInstanceName}`,
    ),
    listManagedInstancesResults: "PAGINATED",
    status: { isStable: true, versionTarget: { isReached: true } },
    targetStoppedSize: 0,
    targetSuspendedSize: 0,
  });
  resizeGroup(world, link, size);
}

/** Returns the new group's link. */
export function addGroup(world: World, pool: string, zone: string, size: number): string {
  const hash = digest([pool, world.next("group")]).toString("hex", 0, 4);
  const name = `gke-${nameOf(clusterOf(pool)).slice(0, 16)}-${nameOf(pool).slice(0, 16)}-${hash}-grp`;
  const link = linkTo(`projects/${projectIn(pool)}/zones/${zone}/instanceGroupManagers/${name}`);
  putGroup(world, pool, link, size);
  return link;
}

export function removeGroups(world: World, links: string[] = []): void {
  for (const link of links) world.put(pathOf(link), undefined);
}
