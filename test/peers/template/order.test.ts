// A group may take another order of a list for another template, and replace its VMs for it.
import { expect } from "vitest";
import { INCUMBENT, STEADY, test } from "../../support/index.ts";
import { TEMPLATE, template } from "../../template/parts.ts";

const affinity = (key: string, operator: string, ...values: string[]) => ({ key, operator, values });
const auth = (name: string) => `https://www.googleapis.com/auth/${name}`;

const SETS = [
  {
    tags: ["web", "allow-ssh", "lb", "zeta", "a1"],
    metadata: { zeta: "1", "enable-oslogin": "TRUE", Alpha: "2" },
    metadata_startup_script: "true",
    service_account: { scopes: ["storage-ro", "logging-write", "userinfo-email", "compute-ro", "sql-admin"] },
  },
  { service_account: { scopes: [auth("trace.append"), "storage-ro", auth("monitoring"), "bigquery", "pubsub"] } },
  {
    machine_type: "n2-standard-4",
    scheduling: {
      node_affinities: [
        affinity("workload", "IN", "web", "batch", "db", "cache"),
        affinity("env", "NOT_IN", "test", "dev"),
        affinity("rack", "IN", "r1"),
        affinity("team", "IN", "ops", "sre", "dev"),
      ],
    },
  },
];

test("Steady sends the sets of a template in the order that hashicorp/google does", async ({ open }) => {
  const config = Object.fromEntries(SETS.map((body, row) => [TEMPLATE + row, template({ ...body, name: `t${row}` })]));
  const stored = async (providers) => {
    const workspace = await open({ engine: "terraform", providers });
    await workspace.converge(config);
    return Object.keys(config).map((address) => {
      const { tags, metadata, serviceAccounts, scheduling } = workspace.emulator.get(
        workspace.state(address).id,
      ).properties;
      return [tags?.items, metadata.items, serviceAccounts, scheduling.nodeAffinities];
    });
  };
  const [theirs, ours] = await Promise.all([INCUMBENT, STEADY].map(stored));
  expect(ours).toEqual(theirs);
});
