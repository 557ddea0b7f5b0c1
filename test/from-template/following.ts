import { storeMemory } from "../../src/core/memory.ts";
import { showMessages } from "../support/driver.ts";
import type { Body, Direct } from "../support/index.ts";
import { COPY, COPY_PATH, copy, FAMILY, onVm, TEMPLATES } from "./parts.ts";

export const LARGER = { machine_type: "e2-medium" };
export const RESTART = ["stop", "setMachineType", "start"];
export const REPLACED = ["delete", "insert"];
export const OLDER_IMAGE = { disk: [{ source_image: "debian-cloud/debian-11" }] };
export const live = ({ emulator }: Direct) => emulator.get(COPY_PATH);
export const metadataOf = (direct: Direct) =>
  Object.fromEntries(live(direct).metadata.items.map(({ key, value }) => [key, value]));

/** Applies `before` and then `after`, and gives the second apply's calls on the VM and its warnings. */
export async function change(direct: Direct, before, after, between = () => {}) {
  await direct.converge(before);
  between();
  const { calls, warnings } = await direct.converge(after);
  await direct.expectEmptyPlan();
  return { calls: onVm(calls), said: showMessages(warnings) };
}

/** Leaves the state as hashicorp/google would. */
export const forget = (direct: Direct) =>
  direct.stored.set(COPY, { ...direct.stored.get(COPY), memory: storeMemory({}) });

export const addTemplate = ({ emulator }: Direct, name: string, properties: object = {}) =>
  emulator.add(`${TEMPLATES}/${name}`, {
    properties: {
      machineType: "e2-small",
      disks: [{ boot: true, autoDelete: true, initializeParams: { sourceImage: FAMILY } }],
      networkInterfaces: [{ network: "global/networks/default" }],
      ...properties,
    },
  });
export const from = (name: string, more?: Body) => ({
  [COPY]: copy({ source_instance_template: `${TEMPLATES}/${name}`, ...more }),
});
