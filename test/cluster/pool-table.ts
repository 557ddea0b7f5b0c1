// The rows for a cluster's name, versions and pools. Those of a pool are the pool resource's, in their new places.
import { expandScope } from "../../src/google/kinds/scopes.ts";
import { settingFields } from "../../src/resources/cluster/settings/fields.ts";
import { seedForPools } from "../pool/configs.ts";
import { poolTable } from "../pool/table.ts";
import { type Row, spelt, type Table } from "../properties/table.ts";
import { controlRows } from "../properties/world.ts";
import { resourceOf } from "../support/declarations.ts";
import { type Body, PROJECT, REGION, ZONE } from "../support/index.ts";
import { inline, MAIN, main, V33, V34 } from "./clusters.ts";

const TYPE = "google_container_cluster";
const keeps = { removal: "keeps" } as const;
const alone = { alone: true };
const [B, C] = ["b", "c"].map((letter) => `${REGION}-${letter}`);
const channel = (name: string) => ({ channel: name });
const soak = (control_plane_soak_duration: string) => ({ control_plane_soak_duration });

const ownRows: Row[] = [
  { field: "name", values: ["first", "second"], level: "replace", removal: "n/a", ...alone },
  { field: "project", values: [PROJECT, "other-project"], level: "replace", ...keeps, ...alone },
  { field: "location", values: [ZONE, REGION], level: "replace", ...keeps, ...alone },
  {
    field: "node_locations",
    values: [[B], spelt([B, C], [C, B], [ZONE, B, C]), [C]],
    level: ["live", "interrupt"],
    ...keeps,
  },
  {
    field: "release_channel",
    values: [spelt(channel("STABLE"), channel("stable")), channel("UNSPECIFIED"), channel("RAPID")],
    level: "live",
    ...keeps,
  },
  {
    field: "min_master_version",
    values: [V33, "1.34", "1.33", "latest"],
    level: ["interrupt", "state", "interrupt"],
    ...alone,
  },
  {
    field: "node_version",
    values: [spelt(V33, "1.33"), V34],
    level: "restart",
    with: { min_master_version: V34 },
    ...keeps,
  },
  {
    field: "rollback_safe_upgrade",
    values: [spelt(soak("6h"), soak("21600s")), soak("24h")],
    level: "state",
    sent: '"controlPlaneSoakDuration":"21600s"',
  },
  { field: "desired_emulated_version", values: ["1.34", "1.35"], level: "state" },
  { field: "initial_node_count", values: [1, 3], level: "none", removal: "n/a", ...alone },
  { field: "remove_default_node_pool", values: [false, true], level: "replace", ...alone },
  { field: "skip_node_pool_refresh", values: [false, true], level: "state" },
  { field: "ignore_node_count_changes", values: [false, true], level: "state" },
  { field: "deletion_protection", values: [true, false], level: "state", ...alone },
  ...controlRows("create", "read", "update", "delete"),
];

const WORKLOAD_IDENTITY = { workload_identity_config: { workload_pool: `${PROJECT}.svc.id.goog` } };
/** What a pool's row needs of its cluster. */
const ofCluster = (row: Row): Body => (row.with?.cluster ? WORKLOAD_IDENTITY : {});

/** A list keeps the order that the plan gave it, and for a pool that is made anew that is the order of the alias. */
const withScopesInOrder = (row: Row): Row =>
  row.field.endsWith("oauth_scopes") ? { ...row, removal: { to: expandScope("gke-default") } } : row;
const poolRows = poolTable.rows.map(withScopesInOrder);

const nodeConfigRows = poolRows
  .filter(({ field }) => field.startsWith("node_config."))
  .map((row): Row => {
    const { cluster: _, location: __, ...rest } = row.with ?? {};
    return { ...row, with: row.with && { ...rest, ...ofCluster(row) } };
  });

const poolFields = resourceOf(TYPE)?.fields.node_pool?.kind;
const isOfPool = ({ field }: Row) =>
  poolFields && "fields" in poolFields && field.replace(/[.[].*/, "") in poolFields.fields;
const SIBLING = inline("sibling");

const inlineRows = poolRows.filter(isOfPool).map((row): Row => {
  const { cluster: _, location: __, ...rest } = row.with ?? {};
  const context = row.with && { node_pool: [SIBLING, inline("web", rest)], ...ofCluster(row) };
  return { ...row, field: `node_pool[1].${row.field}`, with: context };
});

const tableOf = (name: string, names: string[], base: Body, rows: Row[]): Table => ({
  type: TYPE,
  only: { name, arguments: names },
  base: main(base)[MAIN],
  seed: seedForPools,
  rows,
  harshness(calls) {
    if (calls.some(({ name }) => name === "delete")) return "replace";
    return poolTable.harshness(calls, undefined);
  },
});

const isOwn = (name: string) => !(name in settingFields) && name !== "node_pool" && name !== "node_config";

export const ownTable = tableOf(
  "a cluster's name and versions",
  Object.keys(resourceOf(TYPE)?.fields ?? {}).filter(isOwn),
  { initial_node_count: 1 },
  ownRows,
);
export const defaultPoolTable = tableOf(
  "a cluster's default pool",
  ["node_config"],
  { initial_node_count: 1, node_config: {} },
  nodeConfigRows,
);
export const inlinePoolTable = tableOf(
  "a cluster's inline pools",
  ["node_pool"],
  { release_channel: channel("UNSPECIFIED"), node_pool: [SIBLING, inline("web")] },
  inlineRows,
);
