import { expect } from "vitest";
import { COPY_PATH, onVm } from "../../from-template/parts.ts";
import { showMessages, succeeded } from "../../support/driver.ts";
import { test } from "../pulumi/stack.ts";

const program = (naming: string, machineType: string) => `
  const web = new steady.compute.InstanceTemplate("web", {
    ${naming},
    machineType: "${machineType}",
    disks: [{ sourceImage: "debian-cloud/debian-12" }],
    networkInterfaces: [{ network: "default" }],
  });
  new steady.compute.InstanceFromTemplate("app", {
    name: "app",
    sourceInstanceTemplate: web.selfLink,
    allowStoppingForUpdate: true,
  });`;

// Under a fixed name the old template is deleted first, and the engine asks whether the VM must go with it.
test.concurrent.for(['namePrefix: "web-"', 'name: "web"'])(
  "with %s, a machine type that is edited in the template restarts the VM",
  async (naming, { stack }) => {
    await stack.up(program(naming, "e2-small"));
    const { id } = stack.emulator.get(COPY_PATH);
    const { calls, warnings } = await stack.up(program(naming, "e2-medium"));
    expect(onVm(calls)).toEqual(["stop", "setMachineType", "start"]);
    expect(showMessages(warnings)).toContain("disruption: restart");
    expect(stack.emulator.get(COPY_PATH).id).toBe(id);
    succeeded(await stack.run("refresh", "--expect-no-changes"));
    succeeded(await stack.run("preview", "--expect-no-changes"));
  },
);
