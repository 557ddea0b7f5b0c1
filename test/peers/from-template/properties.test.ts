// Each property of a template changes under a VM. The plan's level is what the VM then suffers, and the VM ends as a
// new one from that template would be, unless the plan says where it does not.
import { expect } from "vitest";
import { exceeds } from "../../../src/core/level.ts";
import { COPY, FAMILY, pair } from "../../from-template/parts.ts";
import { type Row, setting, spellingsOf } from "../../properties/table.ts";
import { templateTable } from "../../properties/template.ts";
import { vmTable } from "../../properties/vm.ts";
import { computeHarshness, kmsKey, project, region, seedCompute } from "../../properties/world.ts";
import { showMessages } from "../../support/driver.ts";
import { type Body, Direct, test } from "../../support/index.ts";

/** The levels of the rows that a VM's table lacks. In the others, a template's change costs what a VM's does. */
const LEVELS = {
  "disk[0].source_image": "replace live live",
  "disk[0].auto_delete": "live",
  "disk[0].device_name": "restart",
  "disk[0].disk_name": "replace",
  "disk[0].disk_size_gb": "live",
  "disk[0].disk_type": "replace",
  "disk[0].interface": "replace",
  "disk[0].architecture": "replace",
  "disk[0].provisioned_iops": "live",
  "disk[0].provisioned_throughput": "live",
  "disk[0].guest_os_features": "live",
  "disk[0].labels": "live",
  "disk[0].resource_manager_tags": "live",
  "disk[0].resource_policies": "live",
  "disk[0].storage_pool": "replace",
  "disk[0].disk_encryption_key": "replace",
  "disk[0].disk_encryption_key.kms_key_self_link": "live",
  "disk[0].source_image_encryption_key": "live",
  "disk[1].source_snapshot_encryption_key": "live",
  "disk[1].source_snapshot": "replace",
  "disk[1].source": "interrupt",
  "disk[1].mode": "interrupt",
  "disk[1].type": "replace",
  "network_interface[0].network": "restart",
  "network_interface[0].subnetwork": "restart restart",
  "network_interface[0].network_ip": "replace",
  "network_interface[0].access_config": "live interrupt interrupt",
  "network_interface[0].alias_ip_range": "live interrupt",
  "network_interface[0].ipv6_address": "interrupt",
  "network_interface[0].internal_ipv6_prefix_length": "",
  "network_interface[0].ipv6_access_config": "live",
  "scheduling.local_ssd_recovery_timeout": "restart",
  instance_description: "live",
  resource_manager_tags: "live",
  shielded_instance_config: "restart restart",
};

const hyperdisk = {
  with: { machine_type: "c3-standard-4", disk: [{ source_image: FAMILY, disk_type: "hyperdisk-balanced" }] },
};
const KMS = { kms_key_self_link: kmsKey("a") };
const kmsKeys = { values: [KMS, { ...KMS, kms_key_service_account: "robot@example.com" }], removal: "n/a" };

/** A template takes values that no VM could be made with. These stand in for them. */
const FOR_A_VM: Record<string, object> = {
  "disk[0].source_image": { removal: "n/a" },
  "disk[0].provisioned_iops": hyperdisk,
  "disk[0].provisioned_throughput": hyperdisk,
  "disk[0].storage_pool": { values: ["one", "two"] },
  "disk[0].source_image_encryption_key": {
    ...kmsKeys,
    with: { disk: [{ source_image: `${project}/global/images/locked-kms` }] },
  },
  "disk[1].source_snapshot_encryption_key": {
    ...kmsKeys,
    with: { disk: [{ source_image: FAMILY }, { source_snapshot: "locked-kms" }] },
  },
  "disk[1].source": { values: ["one", "two"] },
  "network_interface[0].ipv6_address": { values: ["six-one", "six-two"] },
  "network_interface[0].internal_ipv6_prefix_length": { values: [96] },
};

const OF_THE_TEMPLATE = /^(name|project|region|timeouts|max_disruption|deletion_policy|disk\[0\].boot$)/;
const OF_ONE_VM =
  /^(name|id|instance_id|self_link|creation_timestamp|.*fingerprint|mac_address|source_instance_template)$/;
/** No read shows the first, and the second is a default. */
const UNTELLING = /^(params|cpu_platform)$|^IGMP_QUERY_DISABLED$/;
const DRAWN = /^(network_ip|nat_ip|ipv6_address|external_ipv6|ip_cidr_range)$/;

function essence(value, key = "") {
  if (OF_ONE_VM.test(key) || UNTELLING.test(key)) return undefined;
  if (typeof value !== "object" || value === null) {
    if (!value || UNTELLING.test(value)) return undefined;
    return DRAWN.test(key) ? "an address" : String(value).replace(/.*\//, "");
  }
  const entries = Object.entries(value).map(([name, item]) => [name, essence(item, Array.isArray(value) ? "" : name)]);
  const kept = entries.filter(([, item]) => item !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, item]) => JSON.stringify(item)).sort() : Object.fromEntries(kept);
}

function seed({ emulator }: Direct): void {
  seedCompute(emulator);
  const address = { addressType: "INTERNAL", ipVersion: "IPV6", subnetwork: `${region}/subnetworks/inner` };
  for (const name of ["six-one", "six-two"]) emulator.add(`${region}/addresses/${name}`, address);
}

/** The second apply stores a refresh, which shows the settings that only the beta has. */
async function settled(direct: Direct) {
  expect((await direct.converge()).plan.actions).toEqual({});
  return essence(direct.state(COPY));
}

async function anew(body: Body) {
  const direct = await Direct.create();
  try {
    seed(direct);
    await direct.converge(pair(body));
    return await settled(direct);
  } finally {
    await direct.close();
  }
}

function levelsOf({ field, values }: Row): string[] {
  if (field in LEVELS) return LEVELS[field].split(" ").filter(Boolean);
  // The template's own description is no part of a VM, and the VM's row for that is as free.
  const { level } = vmTable.rows.find((row) => row.field === field);
  const levels = values.slice(1).map((_, index) => (Array.isArray(level) ? level[index] : level));
  return levels.map((one) => (one === "state" || one === "none" ? "live" : one));
}

const rows = templateTable.rows
  .filter(({ field }) => !OF_THE_TEMPLATE.test(field))
  .map((row): [string, Row] => [row.field, { ...row, ...FOR_A_VM[row.field] }]);

test.for(rows)("%s", async ([, row], { direct }) => {
  seed(direct);
  const { name: _, ...base } = { ...templateTable.base, ...row.with };
  const values = [...row.values.map((value) => spellingsOf(value)[0]), ...(row.removal === "n/a" ? [] : [undefined])];
  const [first, ...later] = values.map((value) => setting(base, row.field, value));
  await direct.converge(pair(first));
  const levels = [];
  for (const body of later) {
    const before = direct.state(COPY);
    const { plan, requests, warnings } = await direct.converge(pair(body));
    const level = plan.details[COPY].cost?.level ?? "live";
    levels.push(level);
    const suffered = computeHarshness(
      requests.filter(({ id }) => !id.includes("instanceTemplates")),
      before,
    );
    // The calls do not show whether an edit of an interface took an address away.
    expect(level === "interrupt" && !exceeds(suffered, level) ? level : suffered).toBe(level);
    const [got, wanted] = [await settled(direct), await anew(body)];
    const kept = /They are in (.*?)\. /.exec(showMessages(warnings))?.[1] ?? "";
    const followed = Object.keys({ ...got, ...wanted }).filter((name) => !kept.includes(name));
    expect(followed.map((name) => [name, got[name]])).toEqual(followed.map((name) => [name, wanted[name]]));
    if (body !== later.at(-1) || row.removal === "n/a")
      expect(kept, "only a removal may leave a value behind").toBe("");
  }
  expect(levels.slice(0, row.values.length - 1)).toEqual(levelsOf(row));
});
