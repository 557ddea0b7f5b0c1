// The VM's table, with each value as an override of a plain template.
import { FAMILY, TEMPLATES, TYPE } from "../from-template/parts.ts";
import { type Body, isBody } from "../support/config.ts";
import type { Row, Table } from "./table.ts";
import { spelt } from "./table.ts";
import { vmTable } from "./vm.ts";

/** No template has a say in these, so leaving one out does what it does for any VM. */
const OWN =
  /^(name|labels|desired_status|allow_stopping|rollout|swap_boot_disk|snapshot_before|max_disruption|deletion_policy|timeouts)/;

/** Here a boot disk that the config declares stays by default, and the next VM of that name would boot from it. */
const deleting = (body: Body = {}): Body =>
  isBody(body.boot_disk) && body.boot_disk.initialize_params
    ? { ...body, boot_disk: { auto_delete: true, ...body.boot_disk } }
    : body;

const asOverride = (row: Row): Row => ({
  ...row,
  // The API makes no preemptible VM beside the template's STANDARD, so the row starts with one that is not.
  ...(row.field === "scheduling.preemptible" && { values: row.values.slice(1) }),
  ...(row.with && { with: deleting(row.with) }),
  ...(!OWN.test(row.field) && row.removal !== "n/a" && { removal: "keeps" }),
});

export const fromTemplateTable: Table = {
  ...vmTable,
  type: TYPE,
  base: { ...deleting(vmTable.base), source_instance_template: `${TEMPLATES}/one` },
  seed(emulator) {
    vmTable.seed?.(emulator);
    for (const name of ["one", "two"]) {
      const disks = [{ boot: true, autoDelete: true, initializeParams: { sourceImage: FAMILY } }];
      emulator.add(`${TEMPLATES}/${name}`, { properties: { machineType: "e2-small", disks, networkInterfaces: [{}] } });
    }
  },
  rows: [
    ...vmTable.rows.map(asOverride),
    {
      field: "source_instance_template",
      values: [spelt(`${TEMPLATES}/one`, "one"), `${TEMPLATES}/two`],
      level: "state",
      removal: "n/a",
    },
  ],
};
