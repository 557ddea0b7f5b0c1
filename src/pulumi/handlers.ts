// One method for each call of the protocol, on plain data. server.ts puts them on the wire.
import { type Declaration, describe, type Resource } from "../core/declare/resource.ts";
import { type Diagnostic, diagnose, error, hasErrors, warning } from "../core/diagnostic.ts";
import { acknowledge, apply, importObject, plan, read, readData, validate } from "../core/lifecycle.ts";
import { type Attributes, asText, equal, filterKeys, isEmpty, type JsonObject, type Path } from "../core/value.ts";
import { withoutNewClaims } from "./ignore.ts";
import { importedInputs } from "./imported.ts";
import {
  ENGINE_ID,
  functionToken,
  membersOf,
  parseUrn,
  propertyPath,
  resourceToken,
  showPropertyPath,
} from "./names.ts";
import { hasGeneratedName, nameIn, withName } from "./naming.ts";
import { type ChangeRequest, type DiffReply, Planner } from "./planner.ts";
import { markSensitive, reveal } from "./secrets.ts";
import { Refusal, type Reporter, type Session } from "./session.ts";
import { MEMORY_PROPERTY, openState, storeState } from "./state.ts";
import { isInternal, parseSettings, toAttributes, toConfig, toProperties } from "./values.ts";

export interface CheckReply {
  inputs: JsonObject;
  failures: { property: string; reason: string }[];
}

/** A stored resource. An empty id says that there is none. */
export interface Held {
  id: string;
  outputs: JsonObject;
  inputs: JsonObject;
}

interface Run {
  preview: boolean;
  /** From `customTimeouts`, in seconds. Zero if there is none. */
  timeout: number;
}

/** What the engine adds to a provider's own settings. */
const ENGINE_SETTINGS = ["version", "pluginDownloadURL", "pluginChecksums"];

const limitOf = (seconds: number) => (seconds > 0 ? { ms: seconds * 1000, text: `${seconds}s` } : undefined);
const idOf = (resource: Resource, state: Attributes) => asText(state[ENGINE_ID]) || resource.id(state);

export class Handlers {
  private readonly planner = new Planner();

  constructor(private readonly session: Session) {}

  async checkConfig(urn: string, news: JsonObject): Promise<CheckReply> {
    const { provider } = this.session.catalogue;
    const inputs = markSensitive(provider.fields, news);
    const settings = markSensitive(provider.fields, this.settingsIn(inputs));
    return { inputs, failures: await check(provider, settings, this.session.reporter(provider, urn, [settings])) };
  }

  /** Never a replacement: an object keeps the project and the zone that it was made in. */
  diffConfig(olds: JsonObject, news: JsonObject): DiffReply {
    const changes = Object.keys({ ...olds, ...news })
      .filter((property) => !isInternal(property) && !equal(reveal(olds[property]), reveal(news[property])))
      .map((property) => {
        const kind = olds[property] == null ? "add" : news[property] == null ? "delete" : "update";
        return { path: property, property, kind, replaces: false, edited: true } as const;
      });
    return { changed: changes.length > 0, changes, deleteFirst: false };
  }

  async configure(given: JsonObject): Promise<void> {
    const { provider } = this.session.catalogue;
    const settings = this.settingsIn(given);
    const reporter = this.session.reporter(provider, "", [markSensitive(provider.fields, settings)]);
    const config = toAttributes(provider.fields, settings);
    await reporting(reporter, async () => reporter.report(this.session.configure(config, settings)));
  }

  async check(urn: string, olds: JsonObject, news: JsonObject, seed: Uint8Array): Promise<CheckReply> {
    const resource = this.resourceOf(urn);
    const { pendingNames } = this.session;
    this.planner.noteCheck(urn);
    // The engine gives no old inputs for an object that it is about to create, also in a replacement.
    const held = nameIn(resource, olds);
    pendingNames.drop(urn, held);
    const named = isEmpty(olds) || held ? withName(resource, urn, news, held || pendingNames.read(urn), seed) : news;
    const inputs = markSensitive(resource.fields, named);
    const reporter = this.session.reporter(resource, urn, [inputs], [this.planner.outputsOf(urn)]);
    const failures = await check(resource, inputs, reporter);
    if (isEmpty(olds) && failures.length === 0) {
      const runtime = () => this.session.runtime(urn, reporter);
      await reporting(reporter, async () =>
        reporter.report(await this.planner.checkSuccessor(resource, urn, inputs, runtime)),
      );
    }
    return { inputs, failures };
  }

  diff(request: ChangeRequest): Promise<DiffReply> {
    const { urn, olds, news } = request;
    const resource = this.resourceOf(urn);
    const reporter = this.session.reporter(resource, urn, [news], [olds]);
    return reporting(reporter, () =>
      this.planner.diff(resource, request, this.session.runtime(urn, reporter), reporter),
    );
  }

  /** `isHeard` tells whether the engine is still there to take the reply. */
  create(request: Run & { urn: string; inputs: JsonObject; isHeard(): boolean }): Promise<Held> {
    const { urn, inputs } = request;
    const { session } = this;
    const resource = this.resourceOf(urn);
    const reporter = session.reporter(resource, urn, [inputs], [this.planner.outputsOf(urn)]);
    return reporting(reporter, async () => {
      const runtime = session.runtime(urn, reporter);
      const config = toAttributes(resource.fields, inputs);
      const { planned, memory, diagnostics } = await plan(resource, { prior: null, config, memory: {} }, runtime);
      await reporter.report(diagnostics);
      if (request.preview) {
        await reporter.report(await this.planner.checkReplacedDependant(resource, urn, inputs, runtime));
        return {
          id: "",
          inputs,
          outputs: storeState(resource, { state: planned ?? {}, memory: {} }, reporter.secrets),
        };
      }

      const name = nameIn(resource, inputs);
      if (hasGeneratedName(resource, inputs)) session.pendingNames.write(urn, name);
      const outcome = await apply(
        resource,
        { prior: null, planned, config, memory },
        runtime,
        limitOf(request.timeout),
      );
      const { state } = outcome;
      if (!state) return refuse(reporter, outcome.diagnostics, `Could not create ${describe(resource, planned ?? {})}`);

      const broken = hasErrors(outcome.diagnostics);
      const outputs = storeState(resource, { state, memory: outcome.memory, broken }, reporter.secrets);
      const held = { id: idOf(resource, state), inputs, outputs };
      // Not at the next run: --replace shows no state before it creates, and would take over what it then deletes.
      if (request.isHeard()) {
        acknowledge(state, runtime.journal);
        session.pendingNames.drop(urn, name);
      }
      // Dependants must not start on outputs that are not there yet.
      const unfinished = outcome.memory.unfinished?.operation
        ? [error(`${describe(resource, state)} is not ready`, "The next `pulumi up` waits for it and finishes it.")]
        : [];
      await reporter.report([...outcome.diagnostics, ...unfinished], held);
      return held;
    });
  }

  /** A refresh, or else an import or a `get`, which have no outputs of ours to show. */
  read(urn: string, { id, outputs, inputs }: Held): Promise<Held> {
    const resource = this.resourceOf(urn);
    const reporter = this.session.reporter(resource, urn, [inputs, outputs]);
    return reporting(reporter, async () => {
      const runtime = this.session.runtime(urn, reporter);
      const stored = outputs[MEMORY_PROPERTY] === undefined ? undefined : openState(resource, id, outputs, inputs);
      this.planner.noteRead(urn, stored ? "refresh" : "import");
      const { state, memory, diagnostics } = await (stored
        ? read(resource, stored.state, stored.memory, runtime)
        : importObject(resource, id, runtime));
      await reporter.report([...(stored ? unknownOutputs(resource, outputs) : []), ...diagnostics]);
      if (!state) return { id: "", outputs: {}, inputs: {} };
      acknowledge(state, runtime.journal);
      return {
        id: idOf(resource, state),
        outputs: storeState(resource, { state, memory, broken: stored?.broken }, reporter.secrets),
        // A diff is made against the outputs, so the inputs can stay as the program wrote them.
        inputs: stored ? inputs : importedInputs(resource, state),
      };
    });
  }

  update(request: Run & ChangeRequest): Promise<JsonObject> {
    const { urn, id, olds, news } = request;
    const resource = this.resourceOf(urn);
    const reporter = this.session.reporter(resource, urn, [news], [olds]);
    return reporting(reporter, async () => {
      const runtime = this.session.runtime(urn, reporter);
      const { prior, config, ignored, plan, diagnostics } = await this.planner.take(resource, request, runtime);
      await reporter.report([...diagnostics, ...unknownOutputs(resource, olds)]);
      if (plan.replace.length > 0 || prior.broken) {
        return refuse(reporter, [], `${describe(resource, prior.state)} must be replaced, and cannot be updated`);
      }
      const { planned, memory } = plan;
      if (request.preview || planned === prior.state) {
        return storeState(resource, { state: planned ?? {}, memory }, reporter.secrets);
      }

      const change = { prior: prior.state, planned, config, memory };
      const outcome = await apply(resource, change, runtime, limitOf(request.timeout));
      const reached = {
        state: outcome.state ?? prior.state,
        memory: withoutNewClaims(outcome.memory, prior.memory, ignored),
      };
      const outputs = storeState(resource, reached, reporter.secrets);
      await reporter.report(outcome.diagnostics, { id, outputs, inputs: news });
      return outputs;
    });
  }

  delete(urn: string, { id, outputs, inputs }: Held, timeout: number): Promise<void> {
    const resource = this.resourceOf(urn);
    const reporter = this.session.reporter(resource, urn, [inputs, outputs]);
    return reporting(reporter, async () => {
      const stored = openState(resource, id, outputs, inputs);
      const runtime = this.session.runtime(urn, reporter);
      const { memory, diagnostics } = await this.planner.planDelete(resource, stored, runtime);
      await reporter.report(diagnostics);
      const change = { prior: stored.state, planned: null, config: null, memory };
      const outcome = await apply(resource, change, runtime, limitOf(timeout));
      await reporter.report(outcome.diagnostics);
    });
  }

  invoke(token: string, args: JsonObject): Promise<{ result: JsonObject } & Pick<CheckReply, "failures">> {
    const source = named(this.session.catalogue.dataSources, functionToken, token, "function");
    const reporter = this.session.reporter(source, "", [args]);
    return reporting(reporter, async () => {
      const failures = await check(source, args, reporter);
      if (failures.length > 0) return { result: {}, failures };
      const config = toAttributes(source.fields, args);
      const { state, diagnostics } = await readData(source, config, this.session.runtime("", reporter));
      await reporter.report(diagnostics);
      return {
        result: reporter.secrets.mark(markSensitive(source.fields, toProperties(source.fields, state ?? {}))),
        failures,
      };
    });
  }

  private resourceOf(urn: string): Resource {
    return named(this.session.catalogue.resources, resourceToken, parseUrn(urn).type, "resource");
  }

  private settingsIn(given: JsonObject): JsonObject {
    const own = filterKeys(given, (property) => !ENGINE_SETTINGS.includes(property));
    return parseSettings(this.session.catalogue.provider.fields, own);
  }
}

function named<T extends Declaration>(all: readonly T[], tokenOf: (one: T) => string, token: string, noun: string): T {
  const found = all.find((declaration) => tokenOf(declaration) === token);
  if (found) return found;
  throw new Refusal(
    `Steady has no ${noun} ${JSON.stringify(token.slice(0, 100))}\nIt serves ${all.map(tokenOf).join(", ")}.`,
  );
}

async function check(
  declaration: Declaration,
  inputs: JsonObject,
  reporter: Reporter,
): Promise<CheckReply["failures"]> {
  const { config, strays } = toConfig(declaration.fields, inputs);
  const found = validate(declaration, config);
  await reporter.report(found.filter(({ severity }) => severity === "warning"));
  const failure = (problem: Diagnostic, path: Path) => ({
    property: showPropertyPath(path),
    reason: reporter.show(problem),
  });
  return [
    ...strays.map((stray) => failure(stray, stray.path ?? [])),
    ...found
      .filter(({ severity }) => severity === "error")
      .map((problem) => failure(problem, propertyPath(declaration.fields, problem.path ?? []))),
  ];
}

/** Those that a later release stored. */
function unknownOutputs(resource: Resource, outputs: JsonObject): Diagnostic[] {
  const unknown: string[] = [];
  toAttributes(resource.fields, outputs, (path, siblings, value) => {
    if (!membersOf(siblings).has(String(path.at(-1))) && !isEmpty(value)) unknown.push(showPropertyPath(path));
  });
  const detail = `These have a value: ${unknown.join(", ")}. This release does not manage them, and leaves them out.`;
  return unknown.length > 0 ? [warning("The state has outputs that Steady does not know", detail)] : [];
}

async function refuse(reporter: Reporter, diagnostics: Diagnostic[], summary: string): Promise<never> {
  await reporter.report(diagnostics);
  throw new Refusal(reporter.show(error(summary, "")));
}

/** Whatever `work` throws reaches the user in the request's reporter. */
async function reporting<T>(reporter: Reporter, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    throw new Refusal(reporter.show(diagnose("Steady met an unexpected error", cause)));
  }
}
