// Whatever a user types as a link, an import id or any other text gets a diagnostic or an answer, never a crash.
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Fields } from "../../src/core/declare/field.ts";
import type { Scalar } from "../../src/core/declare/kind.ts";
import { InputError } from "../../src/core/diagnostic.ts";
import { parseImportId } from "../../src/core/import-id.ts";
import { rootScope, type World } from "../../src/core/scope.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { provider } from "../../src/provider/settings.ts";

const SEED = Number(process.env.STEADY_SEED ?? 1);
const RUNS = Number(process.env.STEADY_FUZZ_RUNS ?? 300);

const SAMPLES = [
  "https://www.googleapis.com/compute/beta/projects/p/regions/us-central1/subnetworks/app",
  "projects/123/zones/us-central1-a/disks/data",
  "projects/example.com:p/global/images/family/debian-12",
  "projects/p/locations/us/keyRings/ring/cryptoKeys/key/cryptoKeyVersions/1",
  ...["regions/us-central1/addresses/db", "global/networks/default", "debian-cloud/debian-12", "web", "123"],
  ...["10.0.0.0/24", "10.0.0.1", "/24", "2001:DB8::1/96", "::ffff:10.0.0.1", "fe80::1%eth0"],
  ...["n2-standard-4", "custom-2-4096", "cloud-platform", "1h30m", "2030-01-02T15:04:05Z", "1.30.2-gke.100"],
  ...["172.16.0.0/28", "03:00", "FREQ=WEEKLY;BYDAY=SA,SU", "86400s"],
  ...["30s", '{"entries":{"a":[1]}}'],
  `${"A".repeat(43)}=`,
];
const ODD = [
  ...["", "/", "//", ".", "..", "%2e%2e", "%", "?", "#", "\\", "@", ":", " ", "\n", "\0", "é", "\ud800", "-", "0"],
  ...["__proto__", "constructor", "toString", "projects", "global", "zones", "family", "9".repeat(30)],
];

/** A good value with a few of its parts changed, or any text at all. */
function near(samples: string[]) {
  const part = fc.oneof(fc.constantFrom(...ODD), fc.string({ maxLength: 4 }));
  const edits = fc.array(fc.tuple(fc.nat(40), fc.nat(1), part), { maxLength: 2 });
  const edited = fc.tuple(fc.constantFrom(...samples), edits).map(([sample, changes]) => {
    const parts = sample.split(/([/.:-])/);
    for (const [where, removed, added] of changes) parts.splice(where % (parts.length + 1), removed, added);
    return parts.join("");
  });
  return fc.oneof({ arbitrary: edited, weight: 9 }, { arbitrary: fc.string({ unit: "binary" }), weight: 1 });
}

/** Long enough that a pattern which backtracks exponentially would never end. */
const LONG = ["a", "a-", "a/", "1", "1.", ":", " ", "/projects/", "1s"].map((unit) => `${unit.repeat(2000)}!`);

function expectContained(address: string) {
  expect(address).toMatch(/^(compute|container)\/projects\/[^?#]+$/);
  expect(new URL(`http://host/${address}`).pathname).toBe(`/${address}`);
}

const worldOf = (found: boolean): World => ({
  defaults: { project: "p", region: "us-central1", zone: "us-central1-a", location: "us-central1" },
  memory: {},
  report() {},
  ask(address) {
    expectContained(address);
    const body = { name: "p", address: "10.0.0.1", family: "f" };
    return found ? { status: "found", body } : { status: "missing", message: "Not found." };
  },
});

function orDiagnostic(work: () => void): void {
  try {
    work();
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
  }
}

const kinds = new Map<Scalar, string>();
function collect(fields: Fields, parent: string): void {
  for (const [name, { kind, role }] of Object.entries(fields)) {
    if (role === "output") continue;
    if ("fields" in kind) collect(kind.fields, `${parent}.${name}`);
    else {
      const scalar = kind.shape === "scalar" ? kind : kind.item;
      const reads = scalar.type === "string" && !scalar.choices && (scalar.expects || scalar.canonical);
      if (reads && !kinds.has(scalar)) kinds.set(scalar, `${parent}.${name}`);
    }
  }
}
for (const { type, fields } of [...resources, ...dataSources, provider]) collect(fields, type);

test.for([...kinds].map(([kind, name]) => [name, kind] as const))("any text as %s", ([, kind]) => {
  let accepted = 0;
  const holds = (value: string, found: boolean) => {
    // The core takes an empty text for "not set".
    if (value === "" || kind.expects?.(value) !== undefined) return;
    accepted++;
    const world = worldOf(found);
    const scope = rootScope(world, world.defaults);
    orDiagnostic(() => {
      const canonical = kind.canonical?.(value, scope) ?? value;
      expect(canonical).not.toBeNaN();
      if (kind.selector?.is(value)) {
        kind.selector.meaning?.(value, scope);
        for (const live of ["", "10.0.0.1", "projects/p/global/images/i"]) kind.selector.matches(value, live, scope);
        kind.encode?.(value, scope);
      } else if (kind.encode) {
        // What is sent means what was written, or the next plan would show a change.
        const sent = kind.encode(value, scope);
        if (typeof sent === "string" && kind.canonical) expect(kind.canonical(sent, scope)).toBe(canonical);
      }
    });
  };
  const examples = [...SAMPLES, ...ODD, ...LONG].map((value): [string, boolean] => [value, true]);
  fc.assert(fc.property(near(SAMPLES), fc.boolean(), holds), { seed: SEED, numRuns: RUNS + examples.length, examples });
  if (kind.canonical || kind.encode) expect(accepted, "SAMPLES needs a value of this kind").toBeGreaterThan(0);
});

test.for(resources.map((resource) => [resource.type, resource] as const))("any import id for %s", ([, resource]) => {
  const ids = resource.importIds.map((form) => form.replace(/\{(\w+)\}/g, (_, name) => `my-${name}`));
  const world = worldOf(true);
  let accepted = 0;
  const holds = (id: string) =>
    orDiagnostic(() => {
      const located = parseImportId(resource, id, world);
      expectContained(resource.address(located));
      expect(resource.address(parseImportId(resource, resource.id(located), world))).toBe(resource.address(located));
      accepted++;
    });
  const examples = [...ODD, ...LONG].map((id): [string] => [id]);
  fc.assert(fc.property(near([...ids, `https://host/v1/${ids[0]}`]), holds), {
    seed: SEED,
    numRuns: RUNS * 2,
    examples,
  });
  expect(accepted).toBeGreaterThan(RUNS / 10);
});
