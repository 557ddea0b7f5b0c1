// Answers the engine's Diff, and keeps the plan for the Update that follows.
import { isOnlyRecorded } from "../core/declare/method.ts";
import { describe, type Resource } from "../core/declare/resource.ts";
import { type Diagnostic, error, hasErrors, warning } from "../core/diagnostic.ts";
import { locatingFields } from "../core/import-id.ts";
import { isInUse, needsWhatItHas, type Plan, plan, type Runtime, read } from "../core/lifecycle.ts";
import type { Memory, PlannedRemoval } from "../core/memory.ts";
import { Notes } from "../core/relations/notes.ts";
import {
  type Attributes,
  at,
  equal,
  filterKeys,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  type Path,
  put,
} from "../core/value.ts";
import { detailedDiff, type PropertyChange } from "./detailed-diff.ts";
import { ignoreChanges } from "./ignore.ts";
import { ENGINE_ID, membersOf } from "./names.ts";
import { getsNewName, nameMember } from "./naming.ts";
import { reveal, textsIn } from "./secrets.ts";
import type { Reporter } from "./session.ts";
import { openState, type Stored } from "./state.ts";
import { isUnknownProperty, toAttributes, UNKNOWN_PROPERTY } from "./values.ts";

export interface ChangeRequest {
  urn: string;
  id: string;
  /** The stored outputs and inputs. */
  olds: JsonObject;
  oldInputs: JsonObject;
  news: JsonObject;
  ignoreChanges: string[];
}

export interface DiffReply {
  changed: boolean;
  changes: PropertyChange[];
  deleteFirst: boolean;
}

export interface Decision {
  prior: Stored;
  /** As the program has it. */
  config: Attributes;
  ignored: Path[];
  plan: Plan;
  diagnostics: Diagnostic[];
  changed: boolean;
}

/** The engine does not say why it asks for a diff, but the calls before it do. */
type Occasion = "refresh" | "import" | "program";

export class Planner {
  private readonly occasions = new Map<string, Occasion>();
  private readonly decisions = new Map<string, Decision>();
  /** The texts in the outputs of what this run is about to replace. */
  private readonly doomed = new Set<string>();
  /** The probes that were answered with a replacement. */
  private readonly replacedDependants = new Map<string, ChangeRequest>();
  private readonly outputs = new Map<string, JsonObject>();
  /** The resources that depend on one that is being replaced. */
  private readonly probed = new Set<string>();
  /** By the id of the old object, the deletes that were announced as part of a replacement. */
  private readonly removals = new Map<string, PlannedRemoval>();

  /** Those of the last diff. Messages about a successor may quote them, secrets included. */
  outputsOf(urn: string): JsonObject {
    return this.outputs.get(urn) ?? {};
  }

  noteRead(urn: string, occasion: "refresh" | "import"): void {
    this.occasions.set(urn, occasion);
  }

  noteCheck(urn: string): void {
    if (this.occasions.get(urn) !== "import") this.occasions.set(urn, "program");
  }

  async diff(resource: Resource, given: ChangeRequest, runtime: Runtime, reporter: Reporter): Promise<DiffReply> {
    const { urn, olds, oldInputs } = given;
    const noted = this.occasions.get(urn);
    this.occasions.delete(urn);
    this.outputs.set(urn, olds);
    // Before a delete-first replacement, the engine asks whether each dependant would have to go too.
    const isProbe = noted !== "program" && noted !== "import" && Object.values(given.news).some(isUnknownProperty);
    const occasion = isProbe ? "probe" : (noted ?? "program");
    const request = isProbe ? this.probing(resource, given) : given;
    const { news } = request;

    if (isProbe) this.probed.add(urn);
    // The diff of a refresh or an import plans nothing, so the run's other plans must not hear of it.
    const isPlan = occasion === "program" || isProbe;
    const decision = await decide(
      resource,
      request,
      isPlan ? runtime : { ...runtime, notes: new Notes() },
      occasion,
      this.probed.has(urn),
    );
    const { prior, plan } = decision;
    const changes = detailedDiff(resource.fields, plan.changes, oldInputs, news);
    if (occasion === "program" && prior.broken) changes.push(change(ENGINE_ID, true));
    // No input shows that an attachment goes with its VM.
    else if (plan.replace.length > 0 && !changes.some((each) => each.replaces)) changes.push(change(ENGINE_ID, true));
    const replaces = changes.some((each) => each.replaces);
    if (occasion === "program") {
      const exposed = exposedIn(olds, news).filter((property) => !changes.some((each) => each.property === property));
      changes.push(...exposed.map((property) => change(property, false)));
      this.decisions.set(urn, decision);
    }

    // Whatever else a probe finds is for the real diff, but that comes after the dependency is deleted.
    if (isProbe && !replaces) await reporter.report(plan.objections);
    // A refresh only reports drift, so nothing that would forbid undoing it may fail it.
    if (occasion !== "refresh" && (replaces || !isProbe)) {
      await reporter.report(decision.diagnostics);
      if (isProbe) {
        // The engine deletes it before it shows the program's inputs, so the stored ones have to do.
        const name = getsNewName(resource, news) && nameMember(resource);
        const inputs = name ? { ...news, [name.property]: UNKNOWN_PROPERTY } : news;
        await reporter.report(await this.planSuccessor(resource, decision, inputs, runtime));
        this.replacedDependants.set(urn, request);
      }
      if (replaces) for (const text of textsIn([given.id, reveal(olds)], "plain")) this.doomed.add(text);
      if (changes.length === 0 && plan.steps.length > 0) {
        await reporter.inform(`No input has changed. Calls: ${plan.steps.map(({ name }) => name).join(", ")}`);
      }
    }
    // What is in use cannot go first. Under another name it need not: its users move to the new one in between.
    const isRenamed = plan.replace.some(([field]) => field === nameMember(resource)?.name);
    const mayOverlap = getsNewName(resource, news) || (isRenamed && (await isInUse(resource, prior.state, runtime)));
    const deleteFirst = !mayOverlap || (await needsWhatItHas(resource, prior.state, decision.config, runtime));
    return { changed: decision.changed || changes.length > 0, changes, deleteFirst };
  }

  /** The engine shows no delete in a preview, so one that is not part of a replacement is planned just before it is made. */
  async planDelete(resource: Resource, { state, memory }: Stored, runtime: Runtime) {
    const removal = this.removals.get(resource.id(state));
    this.removals.delete(resource.id(state));
    if (removal)
      return {
        memory: { ...memory, intent: { level: "live", hidden: [], selectors: [], removal } } satisfies Memory,
        diagnostics: [],
      };
    return plan(resource, { prior: state, config: null, memory, interleaved: { dependencyGoes: false } }, runtime);
  }

  private async planSuccessor(resource: Resource, decision: Decision, inputs: JsonObject, runtime: Runtime) {
    const { memory, diagnostics } = await planCreate(resource, decision, inputs, runtime);
    const removal = memory.intent?.removal;
    if (removal) this.removals.set(resource.id(decision.prior.state), { ...removal, shown: true });
    return diagnostics;
  }

  /**
   * Once the engine has decided on a replacement, and before it deletes anything, it checks the new object's inputs.
   * Only these have its name, and the values that `ignoreChanges` kept from the diff.
   */
  async checkSuccessor(resource: Resource, urn: string, inputs: JsonObject, runtime: () => Runtime) {
    const decision = this.decisions.get(urn);
    this.decisions.delete(urn);
    return decision ? this.planSuccessor(resource, decision, inputs, runtime()) : [];
  }

  /** A probe shows only the stored cap. A preview can still fail on the one that the program sets now. */
  async checkReplacedDependant(
    resource: Resource,
    urn: string,
    inputs: JsonObject,
    runtime: Runtime,
  ): Promise<Diagnostic[]> {
    const probe = this.replacedDependants.get(urn);
    if (!probe) return [];
    const controls = [...membersOf(resource.fields).values()].filter(({ field }) => isOnlyRecorded(field));
    const isControl = (name: string) => controls.some(({ property }) => property === name);
    const news = { ...filterKeys(probe.news, (name) => !isControl(name)), ...filterKeys(inputs, isControl) };
    const { diagnostics } = await decide(resource, { ...probe, news }, runtime, "probe");
    return diagnostics.filter(({ severity }) => severity === "error");
  }

  /** A probe lacks the program's `ignoreChanges`, and drift in the other inputs is no reason to go. */
  private probing({ fields }: Resource, given: ChangeRequest): ChangeRequest {
    const ignoreChanges = [...membersOf(fields).values()]
      .filter(({ property, field }) => !isOnlyRecorded(field) && !isUnknownProperty(given.news[property]))
      .map(({ property }) => property);
    return { ...given, news: this.narrowed(given), ignoreChanges };
  }

  /** The plan that the engine was shown. After a failure its Update lacks `ignoreChanges`, which the Diff had. */
  async take(resource: Resource, request: ChangeRequest, runtime: Runtime): Promise<Decision> {
    const shown = this.decisions.get(request.urn);
    this.decisions.delete(request.urn);
    return shown ?? decide(resource, request, runtime, "program");
  }

  /**
   * A probe hides the whole of each input that depends on what is replaced. Taken at its word, a new external IP
   * would replace a VM. So where the old input holds values of the doomed object, only those are unknown.
   */
  private narrowed({ news, oldInputs }: ChangeRequest): JsonObject {
    const hide = (value: Json | undefined): Json => {
      if (typeof value === "string") return this.doomed.has(value) ? UNKNOWN_PROPERTY : value;
      if (Array.isArray(value)) return value.map(hide);
      return isObject(value) ? mapValues(value, hide) : (value ?? null);
    };
    return mapValues(news, (value, property) => {
      const old = reveal(oldInputs[property]);
      return isUnknownProperty(value) && textsIn(old, "plain").some((text) => this.doomed.has(text))
        ? hide(old)
        : value;
    });
  }
}

const change = (property: string, replaces: boolean): PropertyChange => ({
  path: property,
  property,
  kind: "update",
  replaces,
  edited: false,
});

/** The inputs that have become secret while the state still holds them in the open. Only an update rewrites it. */
function exposedIn(outputs: JsonObject, inputs: JsonObject): string[] {
  // Any output may hold it: after an import, a value can stand under another name than the program's.
  const open = new Set(textsIn(outputs, "plain"));
  return Object.keys(inputs).filter((property) => textsIn(inputs[property], "secret").some((text) => open.has(text)));
}

async function decide(
  resource: Resource,
  request: ChangeRequest,
  runtime: Runtime,
  occasion: Occasion | "probe",
  dependencyGoes = false,
): Promise<Decision> {
  const { id, olds, oldInputs, news } = request;
  const config = toAttributes(resource.fields, news);
  // The program did not write a name that Steady generated, and a replacement gets another.
  const name = getsNewName(resource, news) && nameMember(resource)?.name;
  const supplied: Path[] = name ? [[name]] : [];
  const from = async (prior: Stored, earlier: Diagnostic[] = []): Promise<Decision> => {
    const ignoring = ignoreChanges(resource.fields, request.ignoreChanges, config, prior.state);
    const result = await plan(
      resource,
      {
        prior: prior.state,
        config: ignoring.config,
        // What the program overrides in a basis stays an override when it is ignored.
        written: [...(resource.basis ? [] : ignoring.paths), ...supplied].reduce(
          (rest, path) => (at(rest, ...path) == null ? rest : put(rest, path, null)),
          config,
        ),
        memory: prior.memory,
        interleaved: { dependencyGoes },
      },
      runtime,
    );
    const unmatched = ignoring.unmatched.map((pattern) =>
      warning(`ignoreChanges has no effect on "${pattern}"`, "This resource has no such input."),
    );
    const diagnostics = [...earlier, ...unmatched, ...result.diagnostics];
    const changed = result.planned !== prior.state || hasErrors(diagnostics);
    return { prior, config, ignored: ignoring.paths, plan: result, diagnostics, changed };
  };

  const stored = openState(resource, id, olds, occasion === "import" ? news : oldInputs);
  const decision = await from(stored);
  if (occasion !== "program") return decision;
  if (stored.broken) return { ...decision, diagnostics: [announceBroken(resource, stored)] };

  // Pulumi does not refresh unless asked. An earlier run that was cut short is no drift, so it is looked for here.
  const isPending = stored.memory.unfinished?.operation !== undefined || stored.memory.unfinished?.swap === true;
  // A replacement cannot be taken back, so it never rests on a state that may be stale.
  const replaces = decision.plan.replace.length > 0 || decision.plan.cost?.outcome === "pool";
  if (!isPending && !replaces && !(resource.power && decision.plan.steps.length > 0)) return decision;
  const { state, memory, diagnostics } = await read(resource, stored.state, stored.memory, runtime);
  if (hasErrors(diagnostics)) return { ...decision, diagnostics };
  if (!state) {
    if (decision.plan.replace.length > 0) return decision;
    const gone = error(`${describe(resource, stored.state)} no longer exists`, "Run `pulumi refresh` first.");
    return { ...decision, diagnostics: [...diagnostics, gone] };
  }
  const isCutShort = memory.findings?.stop?.ours || memory.unfinished?.swap;
  if (!isPending && !isCutShort && decision.plan.cost?.outcome !== "swap" && !replaces) return decision;
  return { ...(await from({ state, memory }, diagnostics)), changed: true };
}

/** What it loses, and whether it may be deleted, is judged when the engine checks its successor. */
const announceBroken = (resource: Resource, { state }: Stored): Diagnostic =>
  warning(
    `${describe(resource, state)} must be replaced, as its creation failed`,
    "To keep it as it is, remove it with `pulumi state delete` and import it.",
  );

/** With --skip-preview the engine would first hear of a create that cannot succeed after it has deleted. */
async function planCreate(resource: Resource, decision: Decision, inputs: JsonObject, runtime: Runtime) {
  const config = toAttributes(resource.fields, inputs);
  const planWith = (memory: Memory) =>
    plan(resource, { prior: null, config, memory, interleaved: { dependencyGoes: false } }, runtime);
  const { memory } = decision.plan;
  const { intent } = memory;
  const name = getsNewName(resource, inputs) && nameMember(resource)?.name;
  if (!name || !intent?.outgoing) return planWith(memory);

  // A new name gives a new id, which is no move. Another place is one.
  const renamed = await planWith({ ...memory, intent: { ...intent, outgoing: { ...intent.outgoing, stays: false } } });
  const place = locatingFields(resource);
  const moves = place.some((part) => part !== name && !equal(renamed.planned?.[part], decision.prior.state[part]));
  return moves ? planWith(memory) : renamed;
}
