import { randomUUID } from "node:crypto";
import { runScenario } from "../scenarios/run.ts";
import type { Event, Scenario, Site } from "../scenarios/scenario.ts";
import { parseAddress } from "../support/config.ts";
import { Direct } from "../support/direct.ts";
import type { Account } from "./account.ts";
import { startRelay } from "./relay.ts";

const BASE_IMAGE = "compute/projects/debian-cloud/global/images/family/debian-12";

/** The type and name of each object that a scenario makes. */
export function objectsOf(scenario: Scenario, site: Site): string[] {
  const objects = scenario.steps(site).flatMap(({ events = [], config = {} }) => [
    ...events.flatMap((event) => ("add" in event ? event.add : [])),
    ...Object.entries(config)
      .filter(([address]) => address !== "provider" && !parseAddress(address).isData)
      .map(([address, { name }]) => `${parseAddress(address).type} ${name}`),
  ]);
  return [...new Set(objects)];
}

async function happen(event: Event, account: Account): Promise<void> {
  const query = { requestId: randomUUID() };
  if ("inject" in event) throw new Error("A fault cannot be injected into a real project.");
  if ("remove" in event) return account.change({ verb: "DELETE", address: `compute/${event.remove}`, query });
  const [, list, name] = /^(.*)\/(.*)$/.exec(event.add);
  const source = list.endsWith("/images") && { sourceImage: (await account.read(BASE_IMAGE)).selfLink };
  await account.change({ verb: "POST", address: `compute/${list}`, query, body: { name, ...source, ...event.fields } });
}

/** Runs one scenario through the provider's core. Once `signal` aborts, it sends nothing more. */
export async function play(scenario: Scenario, site: Site, account: Account, signal: AbortSignal): Promise<void> {
  const relay = await startRelay(account);
  const direct = await Direct.create({
    emulator: relay,
    pace: 1,
    env: {
      GOOGLE_OAUTH_ACCESS_TOKEN: relay.token,
      GOOGLE_PROJECT: site.project,
      GOOGLE_REGION: site.region,
      GOOGLE_ZONE: site.zone,
    },
  });
  const unlessStopped =
    (act) =>
    (...args) => {
      signal.throwIfAborted();
      return act(...args);
    };
  const driver = {
    write: (config) => direct.write(config),
    state: (address) => direct.state(address),
    plan: unlessStopped(() => direct.plan({ signal, kill: signal })),
    apply: unlessStopped(() => direct.apply({ signal, kill: signal })),
  };
  try {
    await runScenario(scenario, { driver, site, happen: unlessStopped((event) => happen(event, account)) });
  } finally {
    relay.close();
    await direct.close();
  }
}
