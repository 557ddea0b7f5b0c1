import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import type { Body, Config, Direct } from "../support/index.ts";

export const web = (changes?: Body) => ({ [VM]: vm("web", { allow_stopping_for_update: true, ...changes }) });
export const names = ({ requests }: { requests: { name: string }[] }) => requests.map(({ name }) => name);
export const sized = (size: Body[string]) => ({ boot_disk: { initialize_params: { image: "debian-12", size } } });

export async function expectRefusal(direct: Direct, config: Config, text: string) {
  const { errors, calls, plan } = await direct.write(config).apply();
  expect(plan.errors).toEqual(errors);
  expect(errors.map(({ summary, detail }) => `${summary}\n${detail}`).join()).toContain(text);
  expect(calls).toEqual([]);
}
