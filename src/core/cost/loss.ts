import { asObject, asText, type FieldPath, type Json, openPath, showPath } from "../value.ts";

/** Something that a change takes away. It is worded last, and no code reads the words back. */
export interface Loss {
  kind: LossKind;
  /** The name, IP or range that goes. Empty if the kind says it all, or if it is not known yet. */
  object: string;
  /** False if it depends on a value that is not known yet, or on a look-up that was refused. */
  certain: boolean;
  /** The canonical form by which a config could name it. */
  id?: string;
  /** The field that holds it, if the server lent it and would pick another. */
  path?: FieldPath;
  count?: number;
  /** A disk is deleted only once its snapshot is ready. */
  snapshotted?: boolean;
}

interface Meaning {
  /** A noun phrase. */
  words(loss: Loss): string;
  /** It is gone for good: data, an IP or running machines. */
  destroys?: true;
}

export const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const showVms = ({ count, certain }: { count?: number; certain: boolean }): string =>
  `${count ? `${certain ? "" : "up to "}${countOf(count, "VM")}` : "some VMs"}, with the data on each disk that is not kept`;

const MEANINGS = {
  diskData: { destroys: true, words: () => "all data on it" },
  snapshottedData: { destroys: true, words: () => "all data on it, except in the snapshot taken first" },
  bootDisk: { destroys: true, words: ({ object }) => `the boot disk ${object} and all data on it` },
  autoDeleteDisk: {
    destroys: true,
    words: ({ object }) => `the disk ${object} and all data on it, as it has auto-delete`,
  },
  localSsd: { destroys: true, words: () => "all data on its local SSDs" },
  memory: { destroys: true, words: () => "its suspended memory" },
  workload: { destroys: true, words: () => "whatever runs on it" },
  diskUse: { words: ({ object }) => `the use of disk ${object}` },
  attachment: { words: ({ object }) => `its attachment to VM ${object}` },

  ephemeralIp: {
    destroys: true,
    words: ({ object, certain }) =>
      certain ? `the ephemeral external IP ${object}` : `the external IP ${object}, unless it is reserved`,
  },
  reservedIp: { destroys: true, words: ({ object }) => `the reserved IP ${object}` },
  reservedIpUse: { words: ({ object }) => `the use of the reserved external IP ${object}` },
  internalIp: {
    destroys: true,
    words: ({ object, certain }) => `the internal IP ${object}${certain ? "" : ", unless it is reserved"}`,
  },
  ipv6: { destroys: true, words: ({ object }) => `the IPv6 address ${object}` },
  aliasRange: { destroys: true, words: ({ object }) => `the alias range ${object}` },

  pods: { destroys: true, words: () => "the pods on each node, which are evicted, and the data on its disks" },
  someNodes: {
    destroys: true,
    words: ({ count }) => `${count ? `${countOf(count, "node")} in each zone` : "nodes"}, whose pods are evicted`,
  },
  zoneNodes: {
    destroys: true,
    words: ({ object }) =>
      object ? `the nodes in ${object}, whose pods are evicted` : "the nodes in any zone that is left out",
  },
  allNodes: {
    destroys: true,
    words: ({ count }) =>
      `all of its nodes${count === undefined ? "" : ` (${count})`} at once, with their pods and the data on their disks`,
  },
  pool: {
    destroys: true,
    words: ({ object, count }) =>
      `${object ? `the pool "${object}"` : "any pool that is dropped or replaced"}, with its ` +
      `${count === undefined ? "nodes" : countOf(count, "node")} and the pods on them`,
  },
  allPools: {
    destroys: true,
    words: ({ count }) => `all of its pools${count === undefined ? "" : ` (${count})`}, whichever config declares them`,
  },
  kubernetesObjects: { destroys: true, words: () => "every Kubernetes object in it, its endpoint and its credentials" },
  groupVms: { destroys: true, words: showVms },
  /** Those that a smaller size leaves no room for. `object` says which size. */
  surplusVms: { destroys: true, words: showVms },
  groupDevices: {
    destroys: true,
    words: ({ certain }) =>
      `${certain ? "each" : "any"} additional disk or VLAN interface that is dropped or changed, and the data on such a disk if it has auto-delete`,
  },
  controlPlane: { words: () => "the use of the Kubernetes API during the upgrade" },
} satisfies Record<string, Meaning>;

export type LossKind = keyof typeof MEANINGS;

const meaningOf = ({ kind }: Loss): Meaning => MEANINGS[kind];

export const loss = (kind: LossKind, object = "", rest?: Partial<Loss>): Loss => ({
  kind,
  object,
  certain: true,
  ...rest,
});

export const showLosses = (losses: readonly Loss[]): string[] => [
  ...new Set(losses.map((lost) => meaningOf(lost).words(lost) + (lost.snapshotted ? ", except in its snapshot" : ""))),
];

export const isDestructive = (lost: Loss): boolean => meaningOf(lost).destroys === true;

/** Whether a plan that named `named` has told the user of `lost`. */
export function covers(named: Loss, lost: Loss): boolean {
  if (named.kind === "ephemeralIp" && !named.certain && lost.kind === "reservedIpUse") return true;
  if (named.kind === "diskData" && lost.kind === "snapshottedData") return true;
  if (named.kind !== lost.kind || (named.snapshotted && !lost.snapshotted)) return false;
  // An autoscaler moves the size of a pool or a group, so only a partial loss is held to its count.
  const isNoLarger = !named.certain || (lost.count ?? 0) <= (named.count ?? 0);
  if (named.kind === "someNodes") return isNoLarger;
  if (named.kind === "surplusVms") return named.object === lost.object && isNoLarger;
  // A VM that restarts on its own draws another ephemeral IP, and losing that one is the same loss.
  if (named.path && lost.path) return showPath(named.path) === showPath(lost.path);
  return named.object === lost.object || (!named.certain && named.object === "");
}

const isLossKind = (kind: string): kind is LossKind => Object.hasOwn(MEANINGS, kind);

/** A kind that this release does not know is dropped, and so permits nothing. */
export function openLoss(stored: Json): Loss[] {
  const { kind, object, certain, id, path, count, snapshotted } = asObject(stored);
  const name = asText(kind);
  if (!isLossKind(name)) return [];
  return [
    loss(name, asText(object), {
      certain: certain === true,
      id: asText(id) || undefined,
      path: path ? openPath(path) : undefined,
      count: typeof count === "number" ? count : undefined,
      snapshotted: snapshotted === true || undefined,
    }),
  ];
}
