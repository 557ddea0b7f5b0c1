import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { built, program } from "../../support/programs.ts";
import { CHECKOUT, test } from "./stack.ts";

const WRONG = `import * as steady from "steady-gcp/pulumi";
const disk = new steady.compute.Disk("a", { size: "20" });
new steady.compute.Instance("b", { machineType: "e2-small", bootDisk: {} });
new steady.container.NodePool("c", { cluster: "main", nodeConfig: { taint: [] } });
disk.selfLink.apply((link) => link.toFixed());
steady.compute.getImageOutput({ family: disk.size });
new steady.Provider("d", { swapBootDisk: true, rollout: { label: "service", maxUnavailable: "1" } });
`;

test.concurrent("the TypeScript SDK accepts the example, rejects wrong programs, and loads as ESM", async ({
  stack,
}) => {
  cpSync(join(CHECKOUT, "examples/pulumi/index.ts"), join(stack.dir, "right.ts"));
  writeFileSync(join(stack.dir, "wrong.ts"), WRONG);
  // As a .ts file it is checked itself, although the libraries are not.
  writeFileSync(
    join(stack.dir, "typings.ts"),
    readFileSync(join(built().dist, "pulumi/sdk/index.d.ts"), "utf8").replace(
      /^export (class|namespace)/gm,
      "export declare $1",
    ),
  );
  const flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--pretty", "false"];
  const tsc = join(CHECKOUT, "node_modules/.bin/tsc");
  const { output } = await stack.launch(tsc, [...flags, "right.ts", "wrong.ts", "typings.ts"]).done;
  expect(output.match(/^\S+\(\d+/gm), output).toEqual([2, 3, 4, 5, 6, 7].map((line) => `wrong.ts(${line}`));

  const code =
    'import { compute, Provider } from "steady-gcp/pulumi"; console.log(typeof compute.Disk, typeof Provider)';
  const loaded = await stack.launch(process.execPath, ["--input-type=module", "-e", code]).done;
  expect(loaded.output).toBe("function function\n");
});

test.concurrent("the Python SDK generates and compiles", async ({ stack }) => {
  stack.env.PATH += delimiter + dirname(await program("pulumi-sdk-python"));
  const plugin = join(built().dist, "pulumi/plugin/pulumi-resource-steady");
  await stack.command("package", "gen-sdk", plugin, "--language", "python", "--out", "sdk");
  const compiled = await stack.launch("python3", ["-m", "compileall", "-q", "sdk/python"]).done;
  expect(compiled).toMatchObject({ code: 0, output: "" });
  const instance = readFileSync(join(stack.dir, "sdk/python/pulumi_steady/compute/instance.py"), "utf8");
  expect(instance).toMatch(/class Instance\(pulumi\.CustomResource\).*network_interfaces/s);
});
