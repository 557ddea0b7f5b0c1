import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Emulator } from "../../src/emulator/index.ts";
import { bootFrom, vm } from "../scenarios/parts.ts";
import { showMessages } from "../support/driver.ts";
import { type Body, type Config, PROJECT, ZONE } from "../support/index.ts";

export const zone = `projects/${PROJECT}/zones/${ZONE}`;
export const READY = "app/ready";
export const BIGGER = { machine_type: "e2-medium" };
export const SICK = { metadata: { "enable-guest-attributes": "TRUE", "emulator-guest": "unhealthy" } };
export const NEW_IMAGE = bootFrom("debian-cloud/debian-11");

export const addressOf = (name: string) => `google_compute_instance.${name}`;
export const namesIn = (service: string, count: number) => Array.from({ length: count }, (_, n) => `${service}-${n}`);

export const rules = (changes: Body = {}): Body => ({
  label: "service",
  settle: "0s",
  ready_timeout: "20s",
  ready_guest_attribute: READY,
  ...changes,
});

export const member = (name: string, body: Body = {}): Config => ({
  [addressOf(name)]: vm(name, {
    allow_stopping_for_update: true,
    labels: { service: name.split("-")[0] },
    metadata: { "enable-guest-attributes": "TRUE" },
    ...body,
  }),
});

/** The members of one service. `body` may differ from one to the next. */
export const fleet = (service: string, count: number, body: Body | ((index: number) => Body) = {}): Config =>
  Object.assign(
    {},
    ...namesIn(service, count).map((name, n) => member(name, typeof body === "function" ? body(n) : body)),
  );

/** The most members of a service that had no healthy guest at one moment. */
export function mostDown(emulator: Emulator, service = ""): number {
  const outages = emulator.outages().filter(({ vm }) => vm.startsWith(service));
  const downAt = (moment: number) => outages.filter(({ from, to = Infinity }) => from <= moment && moment < to).length;
  return Math.max(0, ...outages.map(({ from }) => Math.max(downAt(from), 1)));
}

export const callsNamed = ({ calls }: { calls: string[] }, method: string) =>
  calls.filter((call) => call.startsWith(`${method} `)).map((call) => call.split(" ")[1]);
export const stopped = (result) => callsNamed(result, "instances.stop");
export const failed = ({ errors }) => showMessages(errors);
export const warned = ({ warnings }) => showMessages(warnings);

export const liveVm = ({ emulator }, name: string) => emulator.get(`${zone}/instances/${name}`);
export const bootDiskOf = (driver, name: string) =>
  driver.emulator.get(liveVm(driver, name).disks.find(({ boot }) => boot).source);
export const diskNames = ({ emulator }) => emulator.list(`${zone}/disks`).map(({ name }) => name);
export const snapshots = ({ emulator }) => emulator.list(`projects/${PROJECT}/global/snapshots`);

export function script(folder: string, name: string, text: string): string {
  const file = join(folder, name);
  writeFileSync(file, `#!/bin/sh\n${text}\n`);
  chmodSync(file, 0o755);
  return file;
}
