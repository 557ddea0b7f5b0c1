// Follows an expression of a plan's `configuration` through variables and outputs, to the resources that it may name.
import { asList, asObject, asText, at, type Json, type JsonObject } from "../core/value.ts";

const INDEX = '\\[(?:\\d+|"(?:\\\\.|[^"\\\\])*")\\]';
const STEP = new RegExp(`[^.[\\]]+(?:${INDEX})?`, "g");

/** `a.b["c.d"].e` as `a`, `b["c.d"]` and `e`. */
const stepsOf = (address: string): string[] => address.match(STEP) ?? [];
export const blockOf = (address: string): string => address.replace(new RegExp(INDEX, "g"), "");

/** One instance of a module. */
interface Scope {
  /** Empty, or such as `module.app["a"].`. It lacks an index that the plan does not show. */
  prefix: string;
  body: Json | undefined;
  caller?: { scope: Scope; call: Json | undefined };
}

export interface Trace {
  /** What `find` gave. It stops at two, since more say no more. */
  found: string[];
  /** The way led through a `local` or a `dynamic` block. A plan omits those, so all that they could name was taken. */
  isGuess: boolean;
}

const NOTHING: Trace = { found: [], isGuess: false };

const joined = (traces: Trace[]): Trace => ({
  found: [...new Set(traces.flatMap(({ found }) => found))].slice(0, 2),
  isGuess: traces.some(({ isGuess }) => isGuess),
});

function childOf(scope: Scope, step: string): Scope {
  const call = at(scope.body, "module_calls", blockOf(step));
  return { prefix: `${scope.prefix}module.${step}.`, body: at(call, "module"), caller: { scope, call } };
}

/** `find` is asked about each resource on the way, by an address that has the indexes which the plan shows. */
export function tracerOf(plan: JsonObject, find: (address: string) => string | undefined) {
  const traces = new Map<string, Trace>();
  const once = (key: string, trace: () => Trace): Trace => {
    if (!traces.has(key)) traces.set(key, NOTHING).set(key, trace());
    return traces.get(key) ?? NOTHING;
  };
  const resource = (address: string): Trace => ({ found: [find(address) ?? []].flat(), isGuess: false });
  const outputs = (scope: Scope, name?: string): Trace =>
    once(`${scope.prefix}output.${name ?? ""}`, () => {
      const all = at(scope.body, "outputs");
      const named = name ? [at(all, name)] : Object.values(asObject(all));
      return joined(named.map((output) => expression(scope, at(output, "expression"))));
    });
  const variable = ({ caller }: Scope, name: string): Trace =>
    caller ? expression(caller.scope, at(caller.call, "expressions", name)) : NOTHING;
  const anything = (scope: Scope): Trace =>
    once(`${scope.prefix}local`, () => {
      const names = (of: string) => Object.keys(asObject(at(scope.body, of)));
      const traced = joined([
        ...asList(at(scope.body, "resources")).map((block) => resource(scope.prefix + asText(at(block, "address")))),
        ...names("variables").map((name) => variable(scope, name)),
        ...names("module_calls").map((name) => outputs(childOf(scope, name))),
      ]);
      return { ...traced, isGuess: true };
    });

  function reference(scope: Scope, text: string): Trace {
    const [root = "", name = "", output] = stepsOf(text);
    if (root === "var") return variable(scope, blockOf(name));
    if (root === "module") return outputs(childOf(scope, name), output && blockOf(output));
    if (root === "local" || (root === "each" && name !== "key")) return anything(scope);
    return resource(`${scope.prefix}${root}.${name}`);
  }

  function expression(scope: Scope, given: Json | undefined): Trace {
    const all = asList(at(given, "references")).map(asText);
    // `a.b["c"].d` is followed by `a.b["c"]` and `a.b`.
    const longest = all.filter((text, index) => ![".", "["].some((next) => all[index - 1]?.startsWith(text + next)));
    return joined(longest.map((text) => once(scope.prefix + text, () => reference(scope, text))));
  }

  /** `given` is an expression in the block of the resource at `address`, or undefined if the plan omits it. */
  return (address: string, given: Json | undefined): Trace => {
    const steps = stepsOf(address);
    let scope: Scope = { prefix: "", body: at(plan, "configuration", "root_module") };
    for (let index = 0; steps[index] === "module"; index += 2) scope = childOf(scope, steps[index + 1] ?? "");
    return given ? expression(scope, given) : anything(scope);
  };
}
