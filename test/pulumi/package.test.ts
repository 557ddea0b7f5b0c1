import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { VERSION } from "../../src/provider/version.ts";
import { catalogue } from "../../src/pulumi/catalogue.ts";
import { membersOf } from "../../src/pulumi/names.ts";
import { packageSchema } from "../../src/pulumi/schema.ts";
import { start } from "../support/process.ts";
import { built } from "../support/programs.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath ?? entry.path, entry.name), "utf8"));

const nested = (fields) => [
  fields,
  ...Object.values(fields).flatMap(({ kind }) => (kind.fields ? nested(kind.fields) : [])),
];
const everyFields = [catalogue.provider, ...catalogue.resources, ...catalogue.dataSources].flatMap(({ fields }) =>
  nested(fields),
);

test("inputs have the names and shapes of @pulumi/gcp", () => {
  const { resources, types, functions } = packageSchema(catalogue, VERSION);
  const instance = resources["steady:compute:Instance"];
  expect(instance.requiredInputs.toSorted()).toEqual(["bootDisk", "machineType", "networkInterfaces"]);
  expect(instance.inputProperties).toMatchObject({
    attachedDisks: { type: "array" },
    resourcePolicies: { type: "string" },
    swapBootDisk: { type: "boolean" },
    rollout: { $ref: "#/types/steady:compute:InstanceRollout" },
    serviceAccount: { $ref: "#/types/steady:compute:InstanceServiceAccount" },
  });
  expect(types["steady:compute:InstanceBootDisk"].properties.diskEncryptionKeyRaw.secret).toBe(true);
  expect(types["steady:compute:InstanceRollout"]).toMatchObject({
    required: ["label"],
    properties: { maxUnavailable: { type: "integer" }, settle: { type: "string" } },
  });
  expect(types["steady:container:NodePoolNodeConfig"].properties).toMatchObject({
    taints: { type: "array" },
    guestAccelerators: { type: "array" },
    diskSizeGb: { type: "integer" },
  });
  expect(Object.keys(functions)).toContain("steady:compute:getImage");
});

test("no two fields get one name", () => {
  expect(everyFields.filter((fields) => membersOf(fields).size !== Object.keys(fields).length)).toEqual([]);
});

test("the front end names no field, and the Terraform provider holds none of it", () => {
  const source = filesIn(new URL("../../src/pulumi", import.meta.url)).join("\n");
  const words = new Set(source.match(/\w+/g));
  const members = everyFields.flatMap((fields) => [...membersOf(fields).values()]);
  const compound = members.filter(({ name }) => name.includes("_")).flatMap(({ name, property }) => [name, property]);
  // A package's own schema has a property of this name, too.
  expect(compound.filter((name) => words.has(name) && name !== "displayName")).toEqual([]);

  const holdsProtocol = (folder) => filesIn(join(built().dist, folder)).some((text) => text.includes("pulumirpc"));
  expect([holdsProtocol("provider"), holdsProtocol("pulumi/plugin")]).toEqual([false, true]);
});

test("the plugin runs through a link with no package installed, and installs itself", async () => {
  const folder = mkdtempSync(join(tmpdir(), "steady-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(built().dist, "pulumi/plugin"), join(folder, "plugin"), { recursive: true });
  symlinkSync(join(folder, "plugin/pulumi-resource-steady"), join(folder, "bin"));
  const env = { PATH: dirname(process.execPath), PULUMI_HOME: folder };
  expect(await start(join(folder, "bin"), ["install"], { env }).done).toMatchObject({ code: 0 });
  const installed = join(folder, `plugins/resource-steady-v${VERSION}/pulumi-resource-steady`);
  expect((await start(installed, ["--version"], { env }).done).stdout).toBe(`${VERSION}\n`);
});
