import { expect, test } from "vitest";
import { DEBIAN, link, open, VM, ZONE } from "./client.ts";

const disk = (name) => `${ZONE}/disks/${name}`;

test("a stopped VM takes another boot disk of its architecture, and needs one to start", async () => {
  const { emulator, read, change, refusal, insert } = await open();
  await insert();
  emulator.add(disk("data"));
  emulator.add(disk("new"), { sourceImage: DEBIAN });
  emulator.add(disk("arm"), { sourceImage: `${DEBIAN}-arm64` });
  const boot = (name) => [`${VM}/attachDisk`, { source: disk(name), boot: true }];
  const detach = `${VM}/detachDisk?deviceName=persistent-disk-0`;
  await change(`${VM}/attachDisk`, { source: disk("data") });
  expect(await refusal(detach)).toMatch(/must be stopped/);
  expect(await refusal(...boot("new"))).toMatch(/must be stopped/);
  await change(`${VM}/stop`);
  expect(await refusal(...boot("new"))).toMatch(/already has a boot disk/);
  await change(detach);
  expect(await refusal(`${VM}/start`)).toMatch(/no boot disk/);
  expect(await refusal(...boot("arm"))).toMatch(
    /\(ARM64\) is not compatible with machine type architecture \(X86_64\)/,
  );
  await change(...boot("new"));
  await change(`${VM}/start`);

  const [vm, old, next] = await Promise.all([VM, disk("vm"), disk("new")].map(read));
  expect(vm.disks).toMatchObject([
    { index: 0, boot: true, source: link(disk("new")) },
    { index: 1, boot: false },
  ]);
  const times = [vm.lastStopTimestamp, old.lastDetachTimestamp, next.lastAttachTimestamp, vm.lastStartTimestamp];
  for (const time of times) expect(time).toMatch(/:\d\d\.\d{3}-08:00$/);
  expect([...new Set(times)].sort()).toEqual(times);
});

test("VMs are found by a label in every zone, and operations by their target", async () => {
  const { emulator, read, change } = await open();
  const { id } = emulator.add(VM, { labels: { "my-service": "db" } });
  emulator.add(`${VM}2`, { labels: { "my-service": "db2" } });
  emulator.add("projects/p/zones/us-east1-b/instances/far", { labels: { "my-service": "db" } });
  const query = new URLSearchParams({ filter: 'labels.my-service = "db"', fields: "items/*/instances(name,status)" });
  const { items } = await read(`projects/p/aggregated/instances?${query}`);
  expect(Object.values(items).flatMap(({ instances = [] }) => instances)).toEqual([
    { name: "vm", status: "RUNNING" },
    { name: "far", status: "RUNNING" },
  ]);

  const { name } = await change(`${VM}/stop`);
  await change(`${VM}2/stop`);
  for (const filter of [`targetLink = "${link(VM)}"`, `targetId = ${id}`]) {
    expect((await read(`${ZONE}/operations?${new URLSearchParams({ filter })}`)).items).toMatchObject([{ name }]);
  }
});
