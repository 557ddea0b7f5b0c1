import { expect, test } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { changesOf } from "../../src/explain/plan.ts";
import { SOURCES } from "../support/providers.ts";
import { deletion, planOf, STEADY } from "./plans.ts";

const constant = (constant_value) => ({ constant_value });
const refers = (...references) => ({ references });
const provider = (expressions, rest = {}) => ({ full_name: SOURCES.steady, expressions, ...rest });
const served = (provider_config_key) => [{ address: "google_compute_instance.web", provider_config_key }];

function settingsOf(provider_config, root_module, entry = {}) {
  const values = {
    cap: "restart",
    on: "true",
    prod: true,
    all: { cap: "live" },
    hidden: "live",
    none: null,
    off: false,
  };
  const variables = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
  const root = { variables: { hidden: { sensitive: true } }, ...root_module };
  const plan = planOf(deletion({ ...STEADY, ...entry }));
  return changesOf({ ...plan, variables, configuration: { provider_config, root_module: root } })[0].providerSettings;
}

test.each([
  ["a constant", constant("interrupt"), "interrupt"],
  ["a variable", refers("var.cap"), "restart"],
  ["a variable's attribute", refers("var.all.cap", "var.all"), "live"],
  ["a local", refers("local.cap"), UNKNOWN],
  ["a function's result", {}, UNKNOWN],
  ["two variables", refers("var.cap", "var.prod"), UNKNOWN],
  ["a condition on a variable", refers("var.prod"), UNKNOWN],
  ["a sensitive variable", refers("var.hidden"), UNKNOWN],
  ["a null variable, which may have a fallback", refers("var.none"), UNKNOWN],
  ["a variable that is used twice", refers("var.cap", "var.cap"), UNKNOWN],
  ["null", constant(null), null],
  ["nothing", undefined, null],
])("a setting that is %s", (_, max_disruption, expected) => {
  const settings = settingsOf({ google: provider({ max_disruption }) }, { resources: served("google") });
  expect(settings.max_disruption).toBe(expected);
});

test("text is converted as the engines do, and credentials are not read", () => {
  const google = provider({ cap_deletes: refers("var.on"), access_token: constant("token") });
  const settings = settingsOf({ google }, { resources: served("google") });
  expect(settings.cap_deletes).toBe(true);
  expect(settings).not.toHaveProperty("access_token");
});

test("a variable that is false may be negated, so it does not switch cap_deletes off", () => {
  const google = provider({ cap_deletes: refers("var.off") });
  expect(settingsOf({ google }, { resources: served("google") }).cap_deletes).toBe(UNKNOWN);
});

test("a module is served by the alias that it is given, or by its own block", () => {
  const inModule = { max_disruption: refers("var.level"), zone: refers("var.zone") };
  const providers = {
    google: provider({ max_disruption: constant("replace") }),
    "google.strict": provider({ max_disruption: constant("live") }),
    "module.app:google": provider(inModule, { module_address: "module.app" }),
  };
  const through = (key) => {
    const module = { resources: served(key), variables: { zone: { default: "us-east1-b" } } };
    const app = { expressions: { level: refers("var.cap") }, module };
    return settingsOf(providers, { module_calls: { app } }, { module_address: 'module.app["a.b"]' });
  };
  expect(through("google.strict")).toMatchObject({ max_disruption: "live", zone: null });
  expect(through("module.app:google")).toMatchObject({ max_disruption: "restart", zone: "us-east1-b" });
});

test("an object that has left the config gets what all the provider's blocks agree on", () => {
  const block = (cap) => provider({ max_disruption: constant(cap), cap_deletes: constant(true) });
  const settings = settingsOf({ google: block("live"), "google.lax": block("replace") }, {});
  expect(settings.cap_deletes).toBe(true);
  expect(settings.max_disruption).toBe(UNKNOWN);
});

test("a provider without a block does not get the settings of its alias", () => {
  const providers = { "google.lax": provider({ max_disruption: constant("replace") }) };
  expect(settingsOf(providers, { resources: served("google") }).max_disruption).toBeNull();
});

test("a block is read in the core's form", () => {
  const rollout = [{ label: constant("app"), max_unavailable: constant("2"), settle: refers("local.settle") }];
  const settings = settingsOf({ google: provider({ rollout }) }, { resources: served("google") });
  expect(settings.rollout).toMatchObject({ label: "app", max_unavailable: 2, settle: UNKNOWN, ready_command: null });
});
