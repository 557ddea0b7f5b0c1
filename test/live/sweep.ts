import type { Site } from "../scenarios/scenario.ts";
import type { Account } from "./account.ts";

export interface Grounds extends Site {
  withCluster: boolean;
}

/** Every list that a scenario may add to, with users before what they use. */
function listsOf({ project, hostProject, region, zone, withCluster }: Grounds): string[] {
  const projects = [...new Set([project, hostProject].filter(Boolean))];
  const own = [`zones/${zone}/instances`, `zones/${zone}/disks`, `regions/${region}/addresses`, "global/images"];
  return [
    ...(withCluster ? [`container/projects/${project}/locations/${zone}/clusters/demo/nodePools`] : []),
    ...own.map((list) => `compute/projects/${project}/${list}`),
    ...[`regions/${region}/subnetworks`, "global/networks"].flatMap((list) =>
      projects.map((owner) => `compute/projects/${owner}/${list}`),
    ),
  ];
}

async function ownIn(list: string, account: Account): Promise<string[]> {
  const found: string[] = [];
  let query = list.startsWith("compute/") ? { filter: `name eq ${account.prefix}.*` } : {};
  for (;;) {
    const { items, nodePools, nextPageToken } = await account.read(list, query);
    const names = (items ?? nodePools ?? []).map(({ name }) => name);
    found.push(...names.filter((name) => name.startsWith(account.prefix)).map((name) => `${list}/${name}`));
    if (!nextPageToken) return found;
    query = { ...query, pageToken: nextPageToken };
  }
}

/** Throws unless everything that a clean-up needs to list can be listed, and nothing bears the prefix yet. */
export async function checkVacant(grounds: Grounds, account: Account): Promise<void> {
  for (const list of listsOf(grounds)) {
    const [taken] = await ownIn(list, account);
    if (taken) throw new Error(`${taken} bears this run's prefix already.`);
  }
}

/** Deletes what bears the prefix. It goes on after a failure, and returns what went wrong. */
export async function sweep(grounds: Grounds, account: Account): Promise<string[]> {
  const troubles: string[] = [];
  const noting = (what: string) => (cause: Error) => void troubles.push(`${what}: ${cause.message}`);
  await account.idle();
  for (const list of listsOf(grounds)) {
    const addresses = (await ownIn(list, account).catch(noting(list))) ?? [];
    await Promise.all(addresses.map((address) => account.change({ verb: "DELETE", address }).catch(noting(address))));
  }
  return troubles;
}
