import fc from "fast-check";
import { describe, expect } from "vitest";
import type { Fields } from "../../src/core/declare/field.ts";
import { exceeds } from "../../src/core/level.ts";
import { filterKeys, isEmpty } from "../../src/core/value.ts";
import { expectListed, unlistedFor } from "../permissions/listed.ts";
import { permissionFor } from "../permissions/needs.ts";
import { RARE } from "../permissions/rare.ts";
import { type Body, type Expression, isBody, unknown, valueAt } from "../support/config.ts";
import { resourceOf } from "../support/declarations.ts";
import { Direct, succeeded, test } from "../support/index.ts";
import { type Cost, type Row, setting, spellingsOf, type Table } from "./table.ts";

const SEED = Number(process.env.STEADY_SEED ?? 20261225);
const RANDOM_RUNS = Number(process.env.STEADY_RUNS ?? 12);

/** By type, the IAM permissions that the requests so far have needed. */
const needed: Record<string, Set<string>> = {};

export function checkProperties(table: Table): void {
  needed[table.type] = new Set();
  describe(table.only?.name ?? table.type, () => {
    test("every argument has a row", () => {
      const set = new Set(
        table.rows.flatMap((row) =>
          row.values.flatMap(spellingsOf).flatMap((value) => leavesIn(setting({}, row.field, value))),
        ),
      );
      const fields = filterKeys(
        resourceOf(table.type)?.fields ?? {},
        (name) => table.only?.arguments.includes(name) ?? true,
      );
      expect(argumentsOf(fields).filter((path) => !set.has(path))).toEqual([]);
    });
    for (const row of table.rows) test(row.field, () => withSubject(table, (subject) => checkRow(subject, row)));
    test("random edits of many fields at once", () => checkRandomEdits(table));
    if (table.only) {
      test("the permissions page lists what the tests above needed", () => {
        expect(unlistedFor(table.type, needed[table.type])).toEqual([]);
      });
      return;
    }
    test("the permissions page lists what the tests above needed, and no more", async () => {
      await withSubject(table, async ({ direct }) => RARE[table.type]?.(direct));
      expectListed(table.type, needed[table.type]);
    });
  });
}

function argumentsOf(fields: Fields, prefix = ""): string[] {
  return Object.entries(fields).flatMap(([name, { role, kind }]) => {
    if (role === "output") return [];
    return "fields" in kind ? argumentsOf(kind.fields, `${prefix}${name}.`) : [prefix + name];
  });
}

function leavesIn(value: unknown, path = ""): string[] {
  if (Array.isArray(value)) return [path, ...value.flatMap((item) => leavesIn(item, path))];
  return [
    path,
    ...(isBody(value)
      ? Object.entries(value).flatMap(([name, item]) => leavesIn(item, path ? `${path}.${name}` : name))
      : []),
  ];
}

/** One object in a world of its own. */
class Subject {
  readonly address: string;
  constructor(
    readonly table: Table,
    readonly direct: Direct,
  ) {
    this.address = `${table.type}.it`;
  }

  config = (body: Body) => ({ [this.address]: body });
  stateAt = (field: string) => valueAt(this.direct.state(this.address), field);

  /** Applies `body`, checks what holds for every apply, and returns what it cost. */
  async reach(body: Body): Promise<Cost> {
    const before = this.direct.state(this.address);
    const { plan, requests, warnings } = await this.direct.converge(this.config(body));
    const action = plan.actions[this.address];
    expect(warnings.filter(({ summary }) => /not created as planned|not finished/.test(summary))).toEqual([]);
    await this.direct.expectEmptyPlan();
    if (action === undefined) return "none";
    if (action === "create") return "replace";
    const level = plan.details[this.address]?.cost?.level ?? "live";
    expect(
      exceeds(this.table.harshness(requests, before), level),
      `${requests.map(({ name }) => name)} at level ${level}`,
    ).toBe(false);
    expect(requests.filter(({ name }) => name === "stop").length).toBeLessThanOrEqual(1);
    expect(warnings.some(({ summary }) => summary.includes(`(disruption: ${level})`))).toBe(level !== "live");
    return requests.length === 0 ? "state" : level;
  }

  /** With no memory of what was sent, only the API can say that the object is as configured. */
  async expectTheApiToAgree(body: Body): Promise<void> {
    const stranger = await Direct.create({ emulator: this.direct.emulator });
    try {
      succeeded(await stranger.import(this.address, String(this.stateAt("id"))));
      const { details } = succeeded(await stranger.write(this.config(body)).plan());
      const real = details[this.address]?.changes.filter(({ method }) => !["record", "defer"].includes(method.effect));
      expect(real?.map(({ path, from, to }) => ({ path, from, to }))).toEqual([]);
    } finally {
      await stranger.close();
    }
  }
}

async function withSubject<T>(table: Table, use: (subject: Subject) => Promise<T>): Promise<T> {
  const direct = await Direct.create();
  try {
    table.seed?.(direct.emulator);
    return await use(new Subject(table, direct));
  } finally {
    for (const call of direct.emulator.calls) needed[table.type].add(permissionFor(call));
    await direct.close();
  }
}

async function checkRow(subject: Subject, row: Row): Promise<void> {
  const { direct, table } = subject;
  const context = { ...table.base, ...row.with };
  for (const [index, value] of row.values.entries()) {
    const [first, ...others] = spellingsOf(value);
    const body = setting(context, row.field, first);
    const cost = await subject.reach(body);
    if (index > 0)
      expect(cost, `the cost of ${JSON.stringify(first)}`).toBe(
        [row.level].flat()[Array.isArray(row.level) ? index - 1 : 0],
      );
    if (index === 0 && row.sent)
      expect(JSON.stringify(direct.emulator.mutations().map(({ body, query }) => [body, query]))).toContain(row.sent);
    if (cost !== "none") await subject.expectTheApiToAgree(body);
    for (const spelling of others)
      await direct.write(subject.config(setting(context, row.field, spelling))).expectEmptyPlan();
  }

  // Only a replacement looks up every link, so only it shows all the permissions that the value needs.
  await direct.plan({ replace: [subject.address] });
  await checkEngineFeatures(subject, row, context);
  if (row.removal === "n/a") return;
  const without = setting(context, row.field, undefined);
  const before = subject.stateAt(row.field);
  const cost = await subject.reach(without);
  if (row.removal === "keeps") return void expect(cost, "the cost of removing it").toBe("none");
  if (typeof row.removal === "object") return void expect(subject.stateAt(row.field)).toEqual(row.removal.to);
  const pristine = await withSubject(table, async (fresh) => {
    await fresh.reach(without);
    return fresh.stateAt(row.field);
  });
  expect(significant(before), "the last value must differ from the default").not.toEqual(significant(pristine));
  expect(significant(subject.stateAt(row.field))).toEqual(significant(pristine));
}

/** The object holds the row's last value. */
async function checkEngineFeatures(subject: Subject, row: Row, context: Body): Promise<void> {
  const [first, last] = [row.values[0], row.values.at(-1)].map((value) => spellingsOf(value ?? null));
  const ignoring = { lifecycle: { ignore_changes: [row.field.replace(/[.[].*/, "")] } };
  await subject.direct
    .write(subject.config({ ...setting(context, row.field, first?.[0]), ...ignoring }))
    .expectEmptyPlan();

  // The driver fails if the plan made at apply time contradicts the one made while the value was unknown.
  const body = setting(context, row.field, openly(last?.at(-1) ?? null));
  const { plan, requests, errors } = await subject.direct.write(subject.config(body)).apply();
  expect(errors).toEqual([]);
  if (plan.actions[subject.address] !== "replace") expect(requests.map(({ name }) => name)).toEqual([]);
  await subject.direct.expectEmptyPlan();
}

/** The same value, with each of its scalars unknown until apply. */
function openly(value: Expression): Expression {
  if (Array.isArray(value)) return value.map(openly);
  if (isBody(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, openly(item ?? null)]));
  return value === null ? null : unknown(value);
}

/** Without zero values, which are one with "unset", and without the addresses that the server draws. */
function significant(value: unknown): unknown {
  if (typeof value === "string" && /^3\d\.[\d.]+$/.test(value)) return "an ephemeral address";
  if (typeof value !== "object" || value === null) return value || undefined;
  if (Array.isArray(value)) return value.length > 0 ? value.map(significant) : undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, significant(item)])
    .filter(([, item]) => item !== undefined);
  return isEmpty(entries as never) ? undefined : Object.fromEntries(entries);
}

async function checkRandomEdits(table: Table): Promise<void> {
  const rows = table.rows.filter((row) => !row.alone && !row.with);
  const anyValue = ({ values }: Row) => fc.constantFrom(...values.flatMap(spellingsOf));
  // Replacements are kept rare, as one hides every other change beside it.
  const edit = fc.oneof(
    ...rows.map((row) => ({
      weight: [row.level].flat().includes("replace") ? 1 : 12,
      arbitrary: fc.tuple(
        fc.constant(row.field),
        row.removal === "n/a" ? anyValue(row) : fc.option(anyValue(row), { nil: undefined }),
      ),
    })),
  );
  const rounds = fc.array(fc.array(edit, { minLength: 1, maxLength: 10, size: "max" }), { minLength: 3, maxLength: 4 });
  const property = fc.asyncProperty(rounds, (history) =>
    withSubject(table, async (subject) => {
      let body = table.base;
      for (const edits of history) {
        body = edits.reduce((edited, [field, value]) => setting(edited, field, value), body);
        await subject.reach(body);
      }
      await subject.expectTheApiToAgree(body);
    }),
  );
  await fc.assert(property, { seed: SEED, numRuns: RANDOM_RUNS, includeErrorInReport: true });
}
