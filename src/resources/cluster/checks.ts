// The rules between a cluster's pools and versions.
import {
  asText,
  blocksOf,
  type Diagnostic,
  error,
  fieldsOf,
  ifKnown,
  invalid,
  isEmpty,
  SERVER_PICKS,
  type Site,
  warning,
} from "../../core/declare/index.ts";
import { askAt } from "../../google/address.ts";
import type { Cluster } from "../../google/types.ts";
import { checkPoolConfig, checkPoolPlan } from "../../parts/node-pool/checks.ts";
import type { Pool } from "../../parts/node-pool/fields.ts";
import {
  checkSkew,
  liveMasterVersion,
  MOST_MINORS_BEHIND,
  minorOf,
  minorsBetween,
  newVersion,
  order,
} from "../../parts/node-pool/versions.ts";
import { channelOf, endsSoak, floorOf, isFloorMet, offerTo } from "./control-plane.ts";
import { type ClusterState, clusterField } from "./fields.ts";
import { clusterAddress } from "./identity.ts";
import { DEFAULT_POOL, listedPool } from "./pools/listed.ts";

const FLOOR = clusterField("min_master_version");
const NODE_VERSION = clusterField("node_version");

export function checkPools(config: ClusterState): Diagnostic[] {
  const pools = blocksOf(config.node_pool);
  const names = pools.map(({ name }) => asText(name));
  const problems = pools.flatMap((pool, index) => [
    ...checkPoolConfig(pool, clusterField("node_pool", index)),
    ...(pool.name && names[index] && names.indexOf(names[index]) < index
      ? [invalid(clusterField("node_pool", index, "name"), `"${names[index]}" a second time`, "a name of its own")]
      : []),
  ]);
  if (config.skip_node_pool_refresh === true && pools.length > 0) {
    const detail = "With skip_node_pool_refresh no pool is read, so node_pool blocks cannot be planned. Set only one.";
    problems.push(error("Conflicting arguments", detail, clusterField("skip_node_pool_refresh")));
  }
  if (config.node_config && listedPool(config, DEFAULT_POOL) && config.remove_default_node_pool !== true) {
    const detail = `A node_pool block describes "${DEFAULT_POOL}" too, and decides.`;
    problems.push(warning("node_config has no effect", detail, clusterField("node_config")));
  }
  return [...problems, ...checkPoolConfig({ ...fieldsOf<Pool>(null), node_config: config.node_config } as Pool)];
}

export function checkPoolsPlan(site: Site<ClusterState>, prior: ClusterState | null): Diagnostic[] {
  const { owner: planned } = site;
  const before = prior && { ...site, owner: prior };
  const isRaised =
    !before ||
    (planned.min_master_version !== prior.min_master_version && !ifKnown(() => isFloorMet({ before, after: site })));
  const ahead = isRaised ? versionAhead(site, prior) : "";
  // Without a refresh, GKE may have taken the control plane past the floor already.
  const current = prior && ahead ? masterNow(site, prior) : "";
  const isUpgraded = isRaised && !(current && order(ahead, current) <= 0);
  const controlPlane = isUpgraded ? { version: ahead } : { version: asText(prior?.master_version), isStored: true };
  const ofPools = blocksOf(planned.node_pool).flatMap((pool, index) => {
    const old = (prior && listedPool(prior, asText(pool.name))) ?? null;
    const field = clusterField("node_pool", index, "version");
    return [
      ...checkPoolPlan(pool, old, clusterField("node_pool", index)),
      ...checkSkew(newVersion(pool.version, old?.version), controlPlane, { site, field }, error),
    ];
  });
  const nodeVersion = newVersion(planned.node_version, prior?.node_version);
  return [
    ...ofPools,
    ...checkSkew(nodeVersion, controlPlane, { site, field: NODE_VERSION }, error),
    ...(prior ? checkChannel(site, prior) : checkCreate(planned)),
    ...(prior && isUpgraded && ahead ? checkUpgrade(site, prior, ahead) : []),
  ];
}

const masterNow = (site: Site, prior: ClusterState): string => liveMasterVersion(site) || asText(prior.master_version);

/** The plan of a new cluster looks nothing up. */
const versionAhead = (site: Site<ClusterState>, prior: ClusterState | null): string =>
  prior ? (ifKnown(() => floorOf(site)) ?? "") : newVersion(site.owner.min_master_version, null);

function checkCreate(planned: ClusterState): Diagnostic[] {
  const { node_version, initial_node_count, remove_default_node_pool: removes } = planned;
  const isGiven = (value: unknown) => value !== SERVER_PICKS && !isEmpty(value);
  const hasPool = [removes, planned.enable_autopilot, planned.node_pool, initial_node_count].some(isGiven);
  if (!hasPool) {
    const detail = "Set initial_node_count, add a node_pool block, or set remove_default_node_pool = true.";
    return [error("A new cluster needs a pool", detail, clusterField("initial_node_count"))];
  }
  if (!asText(node_version) || removes !== true) return [];
  const detail = "node_version is the version of the default pool, which remove_default_node_pool deletes.";
  return [error("Conflicting arguments", detail, NODE_VERSION)];
}

function checkUpgrade(site: Site<ClusterState>, prior: ClusterState, target: string): Diagnostic[] {
  const current = masterNow(site, prior);
  const refuse = (detail: string) => [error(`The control plane cannot go from ${current} to ${target}`, detail, FLOOR)];
  if (minorsBetween(current, target) > 1) {
    const next = minorOf(current).replace(/\d+$/, (minor) => String(Number(minor) + 1));
    return refuse(`GKE upgrades it one minor version at a time. First apply min_master_version = "${next}".`);
  }
  const answer = askAt<Cluster>(clusterAddress(prior), site);
  const live = answer.status === "found" ? answer.body : undefined;
  const emulated = live ? (live.currentEmulatedVersion ?? "") : asText(prior.emulated_version);
  const isSoaking = emulated && emulated !== minorOf(current);
  if (minorsBetween(current, target) > 0 && isSoaking && ifKnown(() => endsSoak(prior, site.owner)) === false) {
    return refuse(`Its last upgrade is not complete. Wait, or set desired_emulated_version = "${minorOf(current)}".`);
  }
  if (live?.enableKubernetesAlpha) return refuse("GKE does not upgrade an alpha cluster.");
  const pools = live ? (live.nodePools ?? []) : blocksOf(prior.node_pool);
  const behind = pools.filter(({ version }) => version && minorsBetween(asText(version), target) > MOST_MINORS_BEHIND);
  if (behind.length === 0) return [];
  const listing = behind.map(({ name, version }) => `"${asText(name)}" (${asText(version)})`).join(", ");
  return refuse(`Nodes may trail it by at most ${MOST_MINORS_BEHIND} minor versions. First upgrade ${listing}.`);
}

/** The channel changes first, so it must have the version that the control plane has now. */
function checkChannel(site: Site<ClusterState>, prior: ClusterState): Diagnostic[] {
  const channel = channelOf(site.owner);
  const minor = channel && channel !== channelOf(prior) ? minorOf(masterNow(site, prior)) : "";
  const offered = minor ? offerTo(site)?.versions.map(minorOf) : undefined;
  if (!offered || offered.includes(minor)) return [];
  const detail =
    `Its control plane has version ${minor}, and that channel has ${[...new Set(offered)].join(", ")}. ` +
    "Upgrade it in an apply of its own, or wait until the channel has its version.";
  return [error(`The cluster cannot join the channel ${channel}`, detail, clusterField("release_channel"))];
}
