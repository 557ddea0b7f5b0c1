import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import type { Fields } from "../../src/core/declare/field.ts";
import type { Effect, Emulator } from "../../src/emulator/index.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { provider } from "../../src/provider/settings.ts";
import { group } from "../group/parts.ts";
import { VM, vm } from "../scenarios/parts.ts";
import { type Body, PROJECT, REGION, ZONE } from "../support/index.ts";
import { template } from "../template/parts.ts";
import { json, KEYS, refuse, test } from "./site.ts";

type Path = (string | number)[];

function sensitivePaths(fields: Fields, inherited = false): Path[] {
  return Object.entries(fields).flatMap(([name, { kind, role, sensitive = inherited }]) => {
    if (role === "output") return [];
    if (!("fields" in kind)) return sensitive ? [[name]] : [];
    const here = kind.shape === "blocks" ? [name, 0] : [name];
    return sensitivePaths(kind.fields, sensitive).map((rest) => [...here, ...rest]);
  });
}

function planted(body, [step, ...rest]: Path, secret: string) {
  if (step === undefined) return secret;
  return Object.assign(typeof step === "number" ? [] : {}, body, { [step]: planted(body?.[step], rest, secret) });
}

const keyFor = (name: string) => createHash("sha256").update(name).digest("base64");
const filesIn = (folder: string) =>
  existsSync(folder) ? readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8")) : [];

/** Any twelve characters in a row count, so that a secret that is cut short is found too. */
function expectAbsent(secret: string, ...places: unknown[]) {
  const text = JSON.stringify(places);
  const pieces = Array.from({ length: secret.length - 11 }, (_, start) => secret.slice(start, start + 12));
  expect(pieces.filter((piece) => text.includes(piece))).toEqual([]);
}

/** A config in which the argument `name` makes sense, with whatever its key must open. */
function setUp(emulator: Emulator, type: string, name: string, rawKey: string): Body {
  const lockedFor = (word: string, field: string) => (name.includes(word) ? { [field]: { rawKey } } : {});
  const global = `projects/${PROJECT}/global`;
  emulator.add(`${global}/images/os`, lockedFor("source_image", "imageEncryptionKey"));
  emulator.add(`${global}/snapshots/backup`, lockedFor("source_snapshot", "snapshotEncryptionKey"));
  emulator.add(`projects/${PROJECT}/zones/${ZONE}/disks/data`, lockedFor("attached_disk", "diskEncryptionKey"));
  emulator.add(`${global}/instanceTemplates/one`);
  const source = name.includes("source_snapshot") ? { snapshot: "backup" } : { image: "os" };
  const disk = [source.image ? { source_image: source.image } : { source_snapshot: source.snapshot }];
  const configs: Record<string, Body> = {
    google_compute_instance: vm("web", {
      boot_disk: { initialize_params: source },
      attached_disk: [{ source: "data" }],
    }),
    google_compute_instance_from_template: vm("web", {
      source_instance_template: "one",
      boot_disk: { initialize_params: source },
      attached_disk: [{ source: "data" }],
    }),
    google_compute_instance_template: template({ disk }),
    google_compute_region_instance_template: template({ disk }),
    google_compute_region_instance_group_manager: group({
      target_size: 0,
      instance_flexibility_policy: { instance_selections: [{ name: "a", machine_types: ["e2-small"], disks: disk }] },
    }),
    google_compute_disk: { name: "web", ...source },
    google_compute_region_disk: { name: "web", replica_zones: [ZONE, `${REGION}-b`], ...source },
  };
  // A write-only key needs its version.
  const versioned = name.endsWith("_wo") ? planted(configs[type], `${name}_version`.split("."), "1") : configs[type];
  return versioned ?? expect.fail(`Add a config for ${type} here.`);
}

const ARGUMENTS = [...resources, ...dataSources].flatMap(({ type, fields }) =>
  sensitivePaths(fields).map((path) => ({ type, path, name: path.join(".") })),
);

describe.for(ARGUMENTS)("$type $name", ({ type, path, name }) => {
  test("stays out of logs, messages, the journal and memory", async ({ openDirect }) => {
    const [secret, address] = [keyFor(name), `${type}.it`];
    const journal: string[] = [];
    const direct = await openDirect({ onCall: () => journal.push(...filesIn(direct.journalDir)) });
    const base = setUp(direct.emulator, type, name, secret);
    const invalid = await direct.write({ [address]: planted(base, path, `${secret}!`) }).plan();
    expect(invalid.errors[0]?.detail).toContain("a sensitive value");

    direct.write({ [address]: planted(base, path, secret) });
    const message = `Bad key '${secret}', key=${secret.slice(0, 30)}...`;
    const echoes: Effect[] = [
      { status: 400, reason: "invalid", message },
      { failOperation: "BAD_KEY", message },
    ];
    const results: unknown[] = [invalid.errors];
    for (const effect of echoes) {
      direct.emulator.inject({ method: "insert", effect });
      const { errors, warnings, requests } = await direct.apply();
      expect(JSON.stringify(requests[0]?.body)).toContain(secret);
      expect(errors[0]?.detail).toContain("Bad key '(secret)', (secret)");
      results.push(errors, warnings);
    }
    const created = await direct.converge();
    const rekeyed = await direct.write({ [address]: planted(base, path, keyFor("other")) }).plan();
    results.push(created.warnings, rekeyed.errors, rekeyed.warnings);

    expect(journal).not.toEqual([]);
    for (const key of [secret, keyFor("other")])
      expectAbsent(key, results, direct.log, journal, direct.memory(address));
  });
});

test("the provider's secrets stay out of the errors of servers that quote them", async ({ site }) => {
  const secret = keyFor("provider").replace(/\W/g, "");
  const workload = {
    type: "external_account",
    audience: "pool",
    subject_token_type: "jwt",
    token_url: `${site.url}/token`,
    credential_source: { file: site.file("oidc", secret) },
  };
  const configs = {
    credentials: [site.user(secret), JSON.stringify(workload)],
    access_token: [secret],
    "external_credentials.identity_token": [`${secret}.b`, `${secret}.b.c`],
  };
  expect(Object.keys(configs)).toEqual(sensitivePaths(provider.fields).map((path) => path.join(".")));

  const base = { external_credentials: { audience: "pool", service_account_email: "as@p.example" } };
  const messages: string[] = [];
  for (const [name, values] of Object.entries(configs)) {
    for (const value of values) {
      site.script("/token", json(400, { error: "invalid_grant", error_description: `Bad ${secret}` }));
      site.script("/compute/", refuse(400, "invalid", `Bad ${secret}`));
      const config = planted(name.includes(".") ? base : {}, name.split("."), value);
      await (async () => site.connect(config).read())().catch(({ message }) => messages.push(message));
    }
  }
  expect(messages.map((message) => /Bad \(secret\)|sensitive value|no token/.exec(message)?.[0])).toEqual([
    ...Array(3).fill("Bad (secret)"),
    "sensitive value",
    "no token",
  ]);
  expectAbsent(secret, messages, site.log);
});

test("under TF_LOG, OpenTofu shows a line per request and per step, and no secret", async ({ site, open }) => {
  const [token, bootKey, diskKey] = [keyFor("token"), keyFor("boot"), keyFor("disk")];
  const journal: string[] = [];
  const workspace = await open({ onCall: () => journal.push(...filesIn(join(workspace.dir, ".terraform/steady"))) });
  site.script("/token", ...Array(9).fill(json(200, { access_token: token, expires_in: 3600 })));
  const effect = { status: 400, reason: "invalid", message: `Bad ${diskKey} from ${token}` };
  workspace.emulator.inject({ method: "disks.insert", effect });
  workspace.write({
    provider: { credentials: site.key() },
    [VM]: planted(vm("web"), ["boot_disk", "disk_encryption_key_raw"], bootKey),
    "google_compute_disk.data": { name: "data", disk_encryption_key: { raw_key: diskKey } },
  });
  const { output } = await workspace.run(["apply", "-auto-approve", "-no-color"], { TF_LOG: "debug" });

  expect(output).toContain("Bad (secret) from (secret)");
  const { calls, url } = workspace.emulator;
  expect(calls[0]?.headers.authorization).toBe(`Bearer ${token}`);
  const lines = output.split("\n");
  const logged = lines.flatMap((line) => /(?:GET|POST) \S+ \d{3}(?= \(\d+ ms\))/.exec(line)?.[0] ?? []);
  const made = [
    ...calls.map(({ verb, path, status }) => `${verb} ${url}${path} ${status}`),
    ...site.seen.map(() => `POST ${site.url}/token 200`),
  ];
  expect(logged.sort()).toEqual(made.sort());
  expect(lines.filter((line) => /: step /.test(line))).toHaveLength(2);

  const bytes = Buffer.from(workspace.instances()[VM].private, "base64").toString();
  expect([bytes, journal[0]]).toEqual([expect.stringContaining("declared"), expect.stringContaining("requestId")]);
  const signed = site.seen.map(({ body }) => body.slice(-40));
  for (const secret of [token, bootKey, diskKey, KEYS.privateKey.slice(100, 300), ...signed]) {
    expectAbsent(secret, output, bytes, journal);
  }
});
