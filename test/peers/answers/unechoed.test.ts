// The server drops each value in turn, rewrites it, and fills it in unasked. No second apply may make a call.

import { describe, expect, vi } from "vitest";
import { observe } from "../../../src/core/beta.ts";
import { decode } from "../../../src/core/codec.ts";
import { resolve } from "../../../src/core/scope.ts";
import { at, equal, isObject } from "../../../src/core/value.ts";
import { defaultPoolTable, inlinePoolTable, ownTable } from "../../cluster/pool-table.ts";
import { zonalSettingsTable } from "../../cluster-settings/table.ts";
import { poolTable } from "../../pool/table.ts";
import { fromTemplateTable } from "../../properties/from-template.ts";
import { regionGroupTable } from "../../properties/group.ts";
import { regionDiskTable } from "../../properties/region-disk.ts";
import { addressTable, attachmentTable, diskTable } from "../../properties/storage.ts";
import { type Row, setting, spellingsOf, type Table } from "../../properties/table.ts";
import { templateTable } from "../../properties/template.ts";
import { vmTable } from "../../properties/vm.ts";
import { parsePath } from "../../support/config.ts";
import { resourceOf } from "../../support/declarations.ts";
import { showMessages } from "../../support/driver.ts";
import { Direct, test } from "../../support/index.ts";

// These replies are wrong on purpose, so they are not held to Google's API descriptions.
const { startEmulator } = await vi.importActual("../../../src/emulator/index.ts");

/** They say what a VM is doing and that an attachment exists. A read without them describes another situation. */
const NOT_SETTINGS = ["google_compute_instance desired_status", "google_compute_attached_disk disk"];

/** A read shows it in two places, so that neither alone makes a difference. */
const SHOWN_TWICE = /issue_client_certificate$/;

/** A pool of another name is another pool. */
const NAMES_A_POOL = /^nodePools\.\d+\.name$/;

/** A pool resource's table has every row. In a cluster, one of each kind is enough but for a soak. */
const OF_A_CLUSTERS_POOL = process.env.STEADY_SOAK
  ? /(?<!\]\.name|name_prefix)$/
  : /\.(tags|labels|taint|disk_size_gb|spot|service_account|node_count|autoscaling|guest_accelerator|sole_tenant_config)$/;
const someOf = (table: Table, fields: RegExp) => ({
  ...table,
  rows: table.rows.filter(({ field }) => fields.test(field)),
});

/** The rows that a template reads in its own way. The VM's table has the rest. */
const OF_A_TEMPLATE =
  /^(disk|labels|machine_type|guest_accelerator|.*description|metadata|shielded)|subnetwork$|ssd_recovery/;

/** One override of each shape. The VM's table has the rest. */
const OVERRIDES = /^(labels|machine_type|tags|metadata|scheduling.automatic_restart|boot_disk.initialize_params.size)$/;

/** A template's state holds these as they were applied, as the incumbent's does. */
const AS_APPLIED = /^region$|resource_manager_tags$|source_snapshot$|source_.*_encryption_key$/;

/** Arguments that no read carries: those that only Steady uses or that locate the object, and write-only ones. */
const NEVER_READ = new RegExp(
  "^(project|location|cluster|name_prefix|timeouts.*|max_disruption|deletion_policy|allow_stopping_for_update|wait_for_instances.*|" +
    "rollout.*|swap_boot_disk|snapshot_before_delete|" +
    "create_snapshot_before_destroy.*|interface|erase_windows_vss_signature|metadata_startup_script)$|" +
    "(params.resource_manager_tags|params.snapshot|params.source_.*_key|force_attach|create_pod_range|" +
    "key_raw|key_rsa|raw_key|rsa_encrypted_key|_wo|_wo_version|ignore_node_count_changes)$",
);

/** The next update is built from these. With one misreported, the API may refuse that update, which must do no harm. */
const NEEDED_BY_UPDATES =
  /^locations$|deviceName|sizeGb|ipCidrRange|stackType|ipv6AccessConfigs.0.name|resourcePolicies|provisioningModel|preemptible|autoscaling.enabled|taints|RedistributionType|additionalIpRanges|autoscalingProfile|PoolDefaults.imageType/;

const COLLECTIONS = {
  google_compute_instance: "instances",
  google_compute_instance_template: "instanceTemplates",
  google_compute_region_instance_group_manager: "regionInstanceGroupManagers",
  google_compute_disk: "disks",
  google_compute_region_disk: "regionDisks",
  google_compute_address: "addresses",
  google_container_node_pool: "nodePools",
  google_container_cluster: "clusters",
};

const BETAS = { compute: "beta", container: "v1beta1" };

const showSteps = (steps) => steps.map((step) => String(step).replaceAll(".", "\\.")).join(".");

/** A path in what `observe` gives, as a collection and a path of the emulator's faults. */
function placeOf(type: string, [first, ...rest]) {
  if (first === "$bootDisk") return { method: "disks", path: showSteps(rest) };
  if (first === "$groups") {
    return {
      method: "instanceGroupManagers",
      path: showSteps(rest.slice(type === "google_container_cluster" ? 2 : 1)),
    };
  }
  if (type === "google_compute_instance_template") {
    const steps = { name: ["name"], $description: ["description"] }[first] ?? ["properties", first, ...rest];
    return { method: COLLECTIONS[type], path: showSteps(steps) };
  }
  const owner = type === "google_compute_attached_disk" ? ["disks", 1] : [];
  return { method: COLLECTIONS[type] ?? "instances", path: showSteps([...owner, first, ...rest]) };
}

/** A list of scalars counts as one value. */
const leavesOf = (value, path = []) =>
  isObject(value) || (Array.isArray(value) && value.some(isObject))
    ? Object.entries(value).flatMap(([key, item]) =>
        leavesOf(item, [...path, Array.isArray(value) ? Number(key) : key]),
      )
    : [path];

/** The places that the row's argument is read from: those whose value makes a difference to it. */
async function placesOf(direct: Direct, table: Table, row: Row) {
  const [resource, state] = [resourceOf(table.type), direct.state(`${table.type}.it`)];
  const get = async (address: string) => {
    const view = /^compute@beta\/.*\/instance(Template)?s\//.test(address) ? "?view=FULL" : "";
    const path = address.replace(/^(\w+)(@beta)?/, (_, api, beta) => `${api}/${beta ? BETAS[api] : "v1"}`);
    const reply = await fetch(`${direct.emulator.url}/${path}${view}`, {
      headers: { authorization: "Bearer reader" },
    });
    return reply.ok ? { status: "found", body: await reply.json() } : { status: "missing", message: address };
  };
  const live = await observe(resource, state, { defaults: {}, get, warn() {} });
  const read = async (object) => {
    const decoded = (world) => decode(resource.fields, object, state, world);
    return at((await resolve({ defaults: {}, memory: {} }, get, decoded)).result, ...parsePath(row.field));
  };
  const [clean, places] = [await read(live), []];
  for (const path of leavesOf(live).filter((path) => path[0] !== "$beta" && !NAMES_A_POOL.test(path.join(".")))) {
    const changed = structuredClone(live);
    const [owner, key] = [at(changed, ...path.slice(0, -1)), path.at(-1)];
    const value = owner[key];
    owner[key] = Array.isArray(value) ? [] : typeof value === "string" ? "7" : !value;
    if (!equal(await read(changed), clean)) places.push({ ...placeOf(table.type, path), value });
  }
  return places;
}

async function withDirect<T>(table: Table, use: (direct: Direct) => Promise<T>): Promise<T> {
  const emulator = await startEmulator({});
  // State holds the server's answer, so no field can be held to the plan.
  const direct = await Direct.create({ emulator, pace: 0.00001, shared: Object.keys(resourceOf(table.type).fields) });
  try {
    table.seed?.(emulator);
    return await use(direct);
  } finally {
    await direct.close();
    await emulator.close();
  }
}

/** Applies each body twice, and says what went wrong. */
async function troubleWith(direct: Direct, address: string, bodies, path = ""): Promise<string | undefined> {
  for (const [index, body] of bodies.entries()) {
    const errors = showMessages((await direct.write({ [address]: body }).apply()).errors);
    const isHarmless = errors.includes("HTTP 400") && !errors.includes("is stopped");
    if (errors) return index > 0 && isHarmless && NEEDED_BY_UPDATES.test(path) ? undefined : errors;
    const again = await direct.apply();
    const left = [showMessages(again.errors), ...Object.values(again.plan.actions), ...again.calls].filter(Boolean);
    if (left.length > 0) return `the repeat of apply ${index + 1}: ${left}`;
  }
}

/** An IP address stays one. */
function rewriting(path: string, value) {
  if (/^\d+(\.\d+){3}$/.test(value)) {
    const steps = path.split(".");
    const editRead = (object) => {
      const owner = at(object, ...steps.slice(0, -1));
      if (owner?.[steps.at(-1)]) owner[steps.at(-1)] = owner[steps.at(-1)].replace(/^\d+/, "99");
    };
    return { editRead };
  }
  return { rewriteField: path };
}

async function checkRow(table: Table, row: Row): Promise<void> {
  const address = `${table.type}.it`;
  const holding = (value) => setting({ ...table.base, ...row.with }, row.field, value);
  const bodies = row.values.slice(-2).map((value) => holding(spellingsOf(value)[0]));
  const [body, without] = [bodies.at(-1), holding(undefined)];
  const placesWith = (config) =>
    withDirect(table, async (direct) => {
      await direct.converge({ [address]: config });
      return placesOf(direct, table, row);
    });
  // The API leaves out a value that is false.
  let places = await placesWith(body);
  if (places.length === 0) places = await placesWith(bodies[0]);
  const isUnread = NEVER_READ.test(row.field) || (table === templateTable && AS_APPLIED.test(row.field));
  if (!isUnread) expect(places, "the places that it is read from").not.toEqual([]);
  const isOptional =
    places.length > 0 && !(await withDirect(table, (direct) => troubleWith(direct, address, [without])));

  const troubles = [];
  for (const { method, path, value } of places) {
    const histories = bodies.length > 1 ? [[body], bodies] : [[body]];
    const trials = [{ dropField: path }, rewriting(path, value)].flatMap((effect) =>
      histories.map((history) => [effect, history]),
    );
    if (isOptional) trials.push([{ rewriteField: path, to: value }, [without]]);
    for (const [effect, history] of trials) {
      const trouble = await withDirect(table, (direct) => {
        direct.emulator.inject({ method, effect });
        return troubleWith(direct, address, history, path);
      });
      if (trouble) troubles.push(`${path} ${JSON.stringify(effect)}, ${history.length} configs: ${trouble}`);
    }
  }
  expect(troubles).toEqual([]);
}

for (const table of [
  vmTable,
  { ...fromTemplateTable, rows: fromTemplateTable.rows.filter(({ field }) => OVERRIDES.test(field)) },
  templateTable,
  regionGroupTable,
  diskTable,
  regionDiskTable,
  attachmentTable,
  addressTable,
  poolTable,
  someOf(ownTable, /^(node_locations|release_channel|node_version|initial_node_count)$/),
  someOf(defaultPoolTable, OF_A_CLUSTERS_POOL),
  someOf(inlinePoolTable, OF_A_CLUSTERS_POOL),
  { ...zonalSettingsTable, rows: zonalSettingsTable.rows.filter(({ field }) => !SHOWN_TWICE.test(field)) },
]) {
  describe(table.only?.name ?? table.type, () => {
    const rows = table.rows.filter(({ field }) => !NOT_SETTINGS.includes(`${table.type} ${field}`));
    for (const row of rows.filter(({ field }) => table !== templateTable || OF_A_TEMPLATE.test(field)))
      test(row.field, () => checkRow(table, row));
  });
}
