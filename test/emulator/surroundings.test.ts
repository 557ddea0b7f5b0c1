// What a root has around its VMs.
import { expect, test } from "vitest";
import { open } from "./client.ts";

const GLOBAL = "projects/p/global";

test("a firewall rule is checked, patched, and keeps its network in use", async () => {
  const { emulator, change, read, refusal } = await open();
  const network = emulator.add(`${GLOBAL}/networks/app`).selfLink;
  const rule = { name: "ssh", network, allowed: [{ IPProtocol: "tcp", ports: ["22"] }] };
  expect(await refusal(`${GLOBAL}/firewalls`, { ...rule, denied: rule.allowed })).toMatch(/Exactly one/);
  expect(await refusal(`${GLOBAL}/firewalls`, { ...rule, sourceRanges: ["office"] })).toMatch(/CIDR/);
  await change(`${GLOBAL}/firewalls`, rule);
  await change(`${GLOBAL}/firewalls/ssh`, { priority: 5 }, "PATCH");
  expect(await read(`${GLOBAL}/firewalls/ssh`)).toMatchObject({ ...rule, priority: 5, sourceRanges: ["0.0.0.0/0"] });
  expect(await refusal(`${GLOBAL}/networks/app`, undefined, "DELETE")).toMatch(/resourceInUse/);
});

test("an update of a health check resets what it leaves out, and a patch does not", async () => {
  const { emulator, change, read } = await open();
  const path = `${GLOBAL}/healthChecks/web`;
  const { id } = emulator.add(path, { healthyThreshold: 4 });
  await change(path, { checkIntervalSec: 9 }, "PATCH");
  expect(await read(path)).toMatchObject({ id, healthyThreshold: 4, checkIntervalSec: 9 });
  await change(path, { type: "GRPC", grpcHealthCheck: { port: 1 } }, "PUT");
  expect(await read(path)).toMatchObject({ id, healthyThreshold: 2, grpcHealthCheck: { port: 1 } });
});

test("project metadata is replaced whole, under its fingerprint", async () => {
  const { change, read, refusal } = await open();
  const { fingerprint } = (await read("projects/p")).commonInstanceMetadata;
  const items = [{ key: "a", value: "b" }];
  await change("projects/p/setCommonInstanceMetadata", { fingerprint, items });
  expect((await read("projects/p")).commonInstanceMetadata.items).toEqual(items);
  expect(await refusal("projects/p/setCommonInstanceMetadata", { fingerprint })).toMatch(/^412/);
});
