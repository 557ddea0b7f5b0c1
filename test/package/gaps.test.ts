import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { main } from "../../scripts/gaps/main.ts";
import { gapsInTypings } from "../../scripts/gaps/typings.ts";
import { address } from "../../src/resources/address/address.ts";
import { instance } from "../../src/resources/instance/instance.ts";
import { buildStandIn, scratch } from "../dropin/mirror.ts";

const root = scratch();

async function run(...parameters: string[]) {
  const lines: string[] = [];
  const spies = (["log", "error"] as const).map((name) =>
    vi.spyOn(console, name).mockImplementation((line) => void lines.push(line)),
  );
  const code = await main(parameters);
  for (const spy of spies) spy.mockRestore();
  return { code, lines };
}

test("an executable's newer attributes are listed, at any depth", async () => {
  const { code, lines } = await run((await buildStandIn(root))());
  expect(code).toBe(2);
  expect(lines).toEqual(
    expect.arrayContaining(["google_compute_instance.turbo", "google_compute_instance.network_interface.lane"]),
  );
  expect(lines.filter((line) => /machine_type|google_compute_disk/.test(line))).toEqual([]);
});

const TYPINGS = {
  "compute/instance.d.ts": `export interface InstanceState {
    /**
     * warpDrive?: only a comment
     */
    machineType?: pulumi.Input<string | undefined>;
    labels?: pulumi.Input<{
        [key: string]: pulumi.Input<string>;
    } | undefined>;
    networkInterfaces?: pulumi.Input<pulumi.Input<inputs.compute.InstanceNic>[] | undefined>;
    turbo?: pulumi.Input<inputs.compute.InstanceTurbo | undefined>;
}
`,
  "compute/address.d.ts": "export interface AddressArgs {\n    name?: string;\n}\n",
  "types/input.d.ts": `export declare namespace other {
    interface InstanceTurbo {
        elsewhere?: pulumi.Input<string>;
    }
}
export declare namespace compute {
    interface InstanceNic {
        subnetwork?: pulumi.Input<string | undefined>;
        lane: pulumi.Input<string>;
    }
    interface InstanceTurbo {
        boost?: pulumi.Input<number | undefined>;
    }
}
`,
};

test("so are those of typings, and typings without a type are an error, not an empty list", () => {
  const folder = join(root, "typings");
  for (const [name, text] of Object.entries(TYPINGS)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  expect(gapsInTypings(folder, [instance]).get(instance.type)).toEqual([
    "networkInterfaces.lane",
    "turbo",
    "turbo.boost",
  ]);
  expect(() => gapsInTypings(folder, [address])).toThrow("do not declare compute.AddressState");
});

test.for([
  [[], "Usage"],
  [["no-such-path"], "no-such-path"],
  [["docs"], "input.d.ts"],
])("%j is an error that names the cause", async ([parameters, cause]) => {
  expect(await run(...parameters)).toEqual({ code: 1, lines: [expect.stringContaining(cause)] });
});
