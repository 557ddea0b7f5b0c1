import { setMaxListeners } from "node:events";
import { InputError, messageOf } from "../../core/diagnostic.ts";
import { asList, asText, type JsonObject } from "../../core/value.ts";
import { SEED_FORMAT, SEED_VERSION } from "../../emulator/seed-file.ts";
import { seedChecker } from "../../emulator/seeding.ts";
import { GoogleCloud } from "../../google/api/cloud.ts";
import { openClient } from "../../provider/client.ts";
import { READ_ONLY_VARIABLE } from "../../provider/read-only.ts";
import { VERSION } from "../../provider/version.ts";
import { credentialTrouble } from "../copy/trouble.ts";
import { type Crawled, crawl, type Source } from "./crawl.ts";
import { ownPath, referencesOfStored } from "./references.ts";
import type { State } from "./state.ts";
import { withholding } from "./withhold.ts";

const LISTED = 10;

export interface Built {
  seed: { format: typeof SEED_FORMAT; version: typeof SEED_VERSION; objects: JsonObject[] };
  /** Where a plan on the emulator may differ from a real one, line by line. */
  notes: string[];
  /** Whether every object that the state manages, and the emulator serves, is either in the seed or gone. */
  complete: boolean;
}

interface Options {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onRead(count: number): void;
}

async function read(starts: string[], { env, signal: interrupted, onRead }: Options): Promise<Crawled> {
  const context = { env: { ...env, [READ_ONLY_VARIABLE]: "true" }, userAgent: `steady-gcp/${VERSION}`, log() {} };
  const cloud = new GoogleCloud(openClient({}, context));
  // The first failure ends the reads that are under way.
  const ended = new AbortController();
  const signal = AbortSignal.any([interrupted, ended.signal]);
  setMaxListeners(0, signal);
  const source: Source = {
    get: (address) => cloud.get(address, { signal, fresh: false }),
    post: (address) => cloud.query(address, {}, { signal }),
  };
  try {
    return await crawl(starts, source, onRead);
  } catch (cause) {
    throw credentialTrouble(cause instanceof InputError ? cause.summary : messageOf(cause)) ?? cause;
  } finally {
    ended.abort();
  }
}

function listed(heading: string, items: string[]): string[] {
  const more = items.length > LISTED ? [`and ${items.length - LISTED} more`] : [];
  const lines = [...items.toSorted().slice(0, LISTED), ...more];
  return items.length > 0 ? [`${heading}:`, ...lines.map((line) => `  ${line}`)] : [];
}

export async function buildSeed(state: State, options: Options): Promise<Built> {
  const stored = state.objects.filter(({ type }) => type.startsWith("google_"));
  const starts = stored.flatMap(referencesOfStored);
  if (starts.length === 0) {
    throw new InputError("The state has nothing that the emulator serves", "Check the folder and the workspace.");
  }
  const { objects, missing, unread } = await read(starts, options);
  const [first] = unread.values();
  if (objects.size === 0 && first) throw new InputError("No object could be read", first.split("\n")[0] ?? "");

  const [withhold, check] = [withholding(state), seedChecker()];
  const [kept, withheld, refused]: [JsonObject[], string[], Map<string, string>] = [[], [], new Map()];
  for (const [path, live] of [...objects].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const { object, names } = withhold(live);
    const why = check(asText(object.selfLink), object);
    if (why) refused.set(path, why);
    else kept.push(object);
    if (!why && names.length > 0) withheld.push(`${path}: ${names.join(", ")}`);
  }

  // A group can list only the VMs that are there.
  const links = new Set(kept.map(({ selfLink }) => selfLink));
  for (const group of kept.filter(({ members }) => members)) {
    group.members = asList(group.members).filter((vm) => links.has(vm));
  }

  const managed = stored.filter((object) => object.managed);
  const unserved = managed.filter((object) => !ownPath(object)).map(({ type }) => type);
  const withReasons = (reasons: Map<string, string>) =>
    [...reasons].map(([path, why]) => `${path}: ${why.split("\n")[0]}`);
  return {
    seed: { format: SEED_FORMAT, version: SEED_VERSION, objects: kept },
    notes: [
      ...listed("Could not be read", withReasons(unread)),
      ...listed("Left out, as the emulator cannot hold them", withReasons(refused)),
      ...listed("Do not exist", missing),
      ...listed("Values withheld as possible secrets. A plan shows a change where the config sets one", withheld),
      ...listed("Types that the emulator does not serve. Plan around them with -target", [...new Set(unserved)]),
    ],
    complete: !managed.map(ownPath).some((path) => path && (unread.has(path) || refused.has(path))),
  };
}
