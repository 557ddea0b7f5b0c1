import { asDeclared, baselineOf, isAmong, warnOfDiscrepancies } from "../baseline.ts";
import { idsOfChildren } from "../children.ts";
import { adviceOn, type Cost, costOfSteps, unknownAmong, withAdvice } from "../cost/cost.ts";
import { subjectOf, verdictOn } from "../cost/verdict.ts";
import { fieldsAlong } from "../declare/field.ts";
import type { Change } from "../declare/method.ts";
import { describe, progressFieldOf, type Resource } from "../declare/resource.ts";
import { type Diagnostic, InputError, warning } from "../diagnostic.ts";
import { type Intent, type Memory, NO_INTENT, withFindings } from "../memory.ts";
import { claim } from "../ownership.ts";
import { objectionsOfHolder, objectionsTo } from "../relations/objections.ts";
import {
  droppedBy,
  hasUnknownLink,
  keysOf,
  linksAmong,
  usesInConfig,
  usesOf,
  withKeptSettings,
  withoutLinks,
} from "../relations/uses.ts";
import { describeGroup, groupsOfUpdate } from "../rollout/budget.ts";
import { enter, gathering, rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asObject,
  at,
  equal,
  hasUnknown,
  isEmpty,
  type Path,
  put,
  SERVER_PICKS,
  showPath,
  UNKNOWN,
} from "../value.ts";
import { type ProposalOnBaseline, proposeOnBaseline } from "./baseline.ts";
import { type Succession, successionOf, withLastResort, withReasons } from "./basis.ts";
import { changesBetween } from "./changes.ts";
import type { PlanContext } from "./context.ts";
import { driftBehind } from "./drift.ts";
import type { Plan } from "./plan.ts";
import { checkRemakes, idIfKnown, outgoingOf } from "./preflight.ts";
import { hide } from "./propose.ts";
import { outsideOfRemade, replacingAmong, withRemadeChildren } from "./remake.ts";
import { claimsInNotes, planRemoval, type RemovalRequest } from "./removal.ts";
import { withOwnUpdate } from "./resume.ts";
import { declaredTwice, diskDiscarded, poolDiscarded } from "./rivals.ts";
import { type Step, stepsFor, wantedPower } from "./steps.ts";
import { planSwap, withSwapObstacles } from "./swap.ts";
import { withdrawnFields } from "./withdrawn.ts";

/** The differences between a state and a config, before they are judged. */
interface Draft extends ProposalOnBaseline {
  from: Attributes;
  changes: Change[];
  replacing: Change[];
  refused: Change | undefined;
  steps: Step[];
  /** The fields that are sent although a read shows them as planned. */
  resent: string[];
  /** Nothing needs an apply. */
  isEmpty: boolean;
}

export function planUpdate(
  resource: Resource,
  prior: Attributes,
  overrides: Attributes,
  given: World,
  context: PlanContext,
): Plan {
  const succession = successionOf(resource, prior, overrides, given, context);
  const { config, released } = succession;
  const world = withOwnUpdate(resource, prior, config, { ...given, released });
  const planner = new UpdatePlanner(resource, prior, succession, world, context);
  const draft = planner.draft(prior, config);
  const cause = planner.causeOfReplacement(draft);
  return cause ? planner.replacement(draft, cause) : planner.update(draft);
}

class UpdatePlanner {
  private readonly id: string;
  private readonly config: Attributes;

  constructor(
    private readonly resource: Resource,
    private readonly prior: Attributes,
    private readonly succession: Succession,
    private readonly world: World,
    private readonly context: PlanContext,
  ) {
    this.id = resource.id(prior);
    this.config = succession.config;
  }

  draft(from: Attributes, config: Attributes): Draft {
    const { resource, world, succession } = this;
    const { proposal, remarks } = this.propose(from, config);
    const unfinished = world.memory.unfinished?.fields ?? [];
    const editsWith = (forced: string[]) => {
      const found = changesBetween(resource.fields, from, proposal.planned, world, forced);
      const edits = { planned: proposal.planned, changes: withReasons(resource, succession, found) };
      return planSwap(resource, edits, { from, config: succession.whole }, world, this.context.notes);
    };
    let { planned, changes } = editsWith(unfinished);
    const replacingIn = (all: Change[]) => all.filter(({ method }) => method.effect === "replace");
    const refused = changes.find(({ method }) => method.effect === "refuse");
    const declares = (path: Path) => !isEmpty(at(config, ...path));
    const work = {
      fields: resource.fields,
      address: resource.address(from),
      have: from,
      want: planned,
      world,
      declares,
      written: this.context.written,
      swap: { isManaged: claimsInNotes(this.context, world).isManaged },
    };
    const wanted = wantedPower(resource, from, planned, world.memory);
    const isUpdate = replacingIn(changes).length === 0 && !refused;
    let steps = isUpdate ? stepsFor(resource, changes, work, wanted) : [];
    // A value that `ignore_changes` has put into the config only seems to be withdrawn.
    const edited = proposal.outdated.filter(({ path }) =>
      equal(at(config, ...path), at(this.context.written, ...path)),
    );
    const withdrawn = isUpdate ? withdrawnFields(resource, edited, work, steps) : [];
    const resent = [...unfinished, ...withdrawn];
    if (withdrawn.length > 0) {
      ({ planned, changes } = editsWith(resent));
      steps = stepsFor(resource, changes, work, wanted);
    }
    if (succession.fields.length > 0 && replacingIn(changes).length === 0) {
      const update = isUpdate ? { steps, cost: costOfSteps(resource, steps, planned, {}) } : undefined;
      changes = withLastResort(resource, succession, { planned, changes }, update, world);
    }
    outsideOfRemade(remarks, changes).forEach(world.report);
    const replacing = replacingIn(changes);
    const isIdle = steps.length === 0 && changes.every(({ method }) => method.effect === "defer");
    const remade = withRemadeChildren({ planned, hidden: proposal.hidden }, changes, config);
    return { ...proposal, ...remade, from, changes, replacing, refused, steps, resent, isEmpty: isIdle };
  }

  /** This is the costliest stage. Unless it rests on the run's notes, a later run of the plan would find the same. */
  private propose(from: Attributes, config: Attributes) {
    const { resource, world, context } = this;
    let stands = from === this.prior && !resource.basis;
    if (stands && context.proposed?.config === config) return context.proposed;
    const remarks: Diagnostic[] = [];
    const proposal = proposeOnBaseline(resource.fields, config, from, {
      ...world,
      report: (one) => remarks.push(one),
      previewOf(id) {
        stands = false;
        return world.previewOf?.(id);
      },
    });
    if (stands) context.proposed = { config, proposal, remarks };
    return { proposal, remarks };
  }

  causeOfReplacement({ replacing }: Draft): RemovalRequest["cause"] | undefined {
    const { resource, prior, config, world } = this;
    if (replacing.length === 0) return this.parentIsReplaced();
    const unknown = unknownAmong(replacing);
    const final =
      `${unknown} is not known until apply. A planned replacement is final, even if the value proves ` +
      "unchanged. To find out, apply what it depends on first, with -target.";
    return {
      causes: replacing.map(({ path }) => path),
      notes: [...adviceOn(replacing), ...(unknown ? [final] : [])],
      obstacles: driftBehind(resource.fields, prior, config, replacing, world),
    };
  }

  /** A part of another object, such as an attachment, goes with it. If it names that one by `name`, no value shows it. */
  private parentIsReplaced(): RemovalRequest["cause"] | undefined {
    const { notes } = this.context;
    const parent = (this.resource.relations?.parent ?? this.resource.livesIn)?.(this.prior);
    if (parent === undefined) return undefined;
    const removal = notes.removalOf(parent);
    if (!notes.isCreated(parent) && removal?.successor !== parent) return undefined;
    // A create alone may be a forgotten import, which fails. Only a mere link is given up on so little.
    if (!removal && this.resource.livesIn) return undefined;
    return { requested: !removal?.capped, notes: [`Caused by: ${removal?.title ?? parent} is replaced`] };
  }

  replacement(draft: Draft, cause: RemovalRequest["cause"]): Plan {
    const { resource, prior, config, world, context } = this;
    const { planned, changes, replacing } = draft;
    const successor = { id: idIfKnown(resource, planned) ?? "", cap: planned.max_disruption ?? null, config, planned };
    const { steps, cost, removal, announce } = gathering(() =>
      planRemoval(resource, { state: prior, successor, cause }, world, context),
    );
    const shown = hide(planned, draft.hidden);
    return {
      // The engine takes only a value that differs as a reason to replace.
      planned: replacing.length > 0 ? shown : { ...shown, id: SERVER_PICKS },
      replace: replacing.length > 0 ? replacing.map(({ path }) => path) : [["id"]],
      memory: this.remembering(planned, { removal }),
      changes,
      steps,
      cost,
      objections: announce(),
    };
  }

  update(plain: Draft): Plan {
    const { resource, prior, world, context } = this;
    const wants = usesInConfig(resource, context.written, prior, world);
    const broken = this.brokenLinks(plain, keysOf(linksAmong(resource, wants)));
    const draft =
      broken.length === 0
        ? plain
        : this.draft(
            withoutLinks(resource, prior, broken, world),
            withKeptSettings(resource, this.config, prior, broken, world),
          );
    const { planned, changes, steps, refused } = draft;
    if (refused) {
      const summary = `Cannot change ${showPath(refused.path)} of ${describe(resource, prior)}`;
      throw new InputError(summary, refused.method.advice?.(refused) ?? "", refused.path);
    }
    const declared = draft.baseline.filter(
      ({ path, declared }) => declared !== null && (at(this.config, ...path) ?? "") !== "",
    );
    warnOfDiscrepancies(describe(resource, prior), declared).forEach(world.report);
    this.succession.announce?.(changes);
    this.claimChildren();
    if (draft.isEmpty) {
      const memory = this.remembering(prior, {});
      return { planned: prior, memory, changes: [], steps, replace: [], objections: this.stay(prior, keysOf(wants)) };
    }

    const cost = this.costOf(draft);
    resource
      .checkPlan?.(rootScope(world, asDeclared(planned, draft.baseline)), asDeclared(prior, draft.baseline))
      .forEach(world.report);
    checkRemakes(resource, planned, changes, world).forEach(world.report);
    const policy = { defaults: world.defaults };
    verdictOn(subjectOf(resource, prior, planned.max_disruption ?? null), cost, policy).diagnostics.forEach(
      world.report,
    );
    this.announceLeftovers(steps);

    const ofRivals = this.discard(steps);

    const hidden = [...draft.hidden, ...this.leftToServer(draft)];
    const { level, losses } = cost;
    const intent = { level, losses, selectors: draft.selectors, hidden, basis: this.succession.next };
    const memory = this.remembering(planned, intent);
    // Every pair stays until the apply has written over it, since that apply may fail or be undone.
    const known = baselineOf(memory);
    const baseline = [...known, ...draft.baseline.filter((expected) => !isAmong(known, expected))];
    return {
      planned: this.shown(draft, hidden, broken.length > 0),
      memory: withFindings(
        { ...memory, unfinished: { ...memory.unfinished, fields: draft.resent.length > 0 ? draft.resent : undefined } },
        { baseline },
      ),
      changes,
      steps,
      replace: [],
      cost,
      objections: [...ofRivals, ...this.stay(planned, keysOf(wants))],
    };
  }

  private claimChildren(): void {
    const { resource, prior, world, context } = this;
    const title = describe(resource, prior);
    for (const id of idsOfChildren(resource.fields, context.written, rootScope(world, prior))) {
      context.notes.noteChild(id, title);
      const rival = context.notes.stayingOf(id);
      if (rival) world.report(declaredTwice(rival.subject.title, title));
    }
  }

  /** Tells the run which parts the steps delete, and objects for the pools that a resource has kept already. */
  private discard(steps: Step[]): Diagnostic[] {
    const { notes } = this.context;
    const title = describe(this.resource, this.prior);
    return steps.flatMap(({ ofSwap, losses = [] }) =>
      losses.flatMap(({ id, kind }) => {
        if (!id || !(ofSwap || kind === "pool")) return [];
        notes.noteDiscard(id, title);
        const rival = kind === "pool" && notes.stayingOf(id);
        return rival ? poolDiscarded(rival.subject.title, title) : [];
      }),
    );
  }

  private costOf({ steps, planned, changes }: Draft): Cost {
    const { resource, prior, config, world, context } = this;
    const own = withAdvice(costOfSteps(resource, steps, planned, context.written), changes);
    const cost = withSwapObstacles(resource, own, { prior, config }, changes, world);
    const groups = cost.level === "live" ? [] : groupsOfUpdate(resource, planned, prior, world.defaults);
    const drift = changes.flatMap((change) => {
      const causes = replacingAmong(change.parts ?? []);
      return causes.length > 0 ? driftBehind(resource.fields, prior, config, causes, world) : [];
    });
    return { ...cost, notes: [...cost.notes, ...groups.map(describeGroup)], obstacles: [...cost.obstacles, ...drift] };
  }

  private shown({ planned, changes }: Draft, hidden: Intent["hidden"], relinks: boolean): Attributes {
    let shown = hide(planned, hidden);
    // If the unknown values prove unchanged, the second plan is empty, and this one must not contradict it.
    const pressing = changes.filter(({ method }) => method.effect !== "defer");
    if (pressing.length > 0 && pressing.every(({ to }) => hasUnknown(to, "config"))) {
      for (const { path, method } of changes) if (method.effect === "defer") shown = put(shown, path, UNKNOWN);
    }
    // The second plan may find the links in place, and then keeps their stored values.
    const links = this.resource.relations?.links;
    return relinks && links && !this.context.mayBeApplying ? { ...shown, [links.field]: SERVER_PICKS } : shown;
  }

  /** The links that the config wants and that other work of this run takes away, although the state still shows them. */
  private brokenLinks(plain: Draft, wanted: string[]): string[] {
    const { resource, prior, world, context, id } = this;
    // An update that runs anyway makes such links from its own read, and must not differ from its first plan.
    const links = resource.relations?.links;
    if (!links || (context.mayBeApplying && !plain.isEmpty && !plain.refused)) return [];
    const isOpen = hasUnknownLink(resource, this.config);
    const taken = context.notes
      .removalsAffecting(id)
      .flatMap(({ effects, successor }) =>
        effects
          .flatMap(({ on, keys }) => (on.id === id ? keys : []))
          .filter((key) => wanted.includes(key) || (isOpen && successor !== undefined)),
      );
    // Only an update records that a link is the config's own, as when it takes one over from an attachment.
    const declared = world.memory.ownership?.declared;
    const adopted = wanted.filter(
      (key) => declared && !declared.includes(claim(enter(rootScope(world, prior), links.field), key)),
    );
    taken.push(...(plain.isEmpty ? adopted : []));
    if (taken.length > 0 || wanted.length === 0 || !context.mayBeApplying) return taken;
    const now = context.recheck(prior);
    const held = now ? keysOf(usesOf(resource, asDeclared(now, baselineOf(world.memory)), world)) : wanted;
    return wanted.filter((key) => !held.includes(key));
  }

  /** Tells the run that the object stays, and objects to the deletes that this rules out. */
  private stay(planned: Attributes, wants: string[]): Diagnostic[] {
    const { resource, prior, world, id } = this;
    const { notes } = this.context;
    const drops = planned === prior ? [] : droppedBy(resource, prior, planned, world);
    const staying = { subject: subjectOf(resource, prior, planned.max_disruption ?? null), wants, drops };
    notes.noteStaying(id, staying);
    const discarder = notes.discarderOf(id);
    if (discarder) return [(resource.livesIn ? poolDiscarded : diskDiscarded)(staying.subject.title, discarder)];
    const holder = notes.holderOfChild(id);
    if (holder) world.report(declaredTwice(staying.subject.title, holder));
    // A link that is not known yet is an edit of this object's own config, which its cap governs whatever the cause.
    const isOpen = hasUnknownLink(resource, this.config);
    return notes
      .removalsAffecting(id)
      .filter(({ begun }) => !begun)
      .map((removal) => (isOpen && removal.successor !== undefined ? { ...removal, capped: true } : removal))
      .flatMap((removal) => objectionsTo(removal, id, staying, { notes, defaults: world.defaults }))
      .concat(objectionsOfHolder(id, notes));
  }

  /** `-replace` shows itself only in the plan call that follows, so every plan says what that one must know. */
  private remembering(planned: Attributes, intent: Partial<Intent>): Memory {
    const { memory } = this.world;
    const outgoing = outgoingOf(this.resource, this.prior, memory, planned);
    return { ...memory, intent: { ...NO_INTENT, outgoing, ...intent } };
  }

  /** The values that the steps leave to the server, each with what it is now. */
  private leftToServer({ steps, planned, from, resent }: Draft): Intent["hidden"] {
    const progressField = progressFieldOf(this.resource);
    const { findings, unfinished } = this.world.memory;
    const paths: Path[] = steps.flatMap(({ unknownAfter = [] }) => unknownAfter);
    if (progressField && (resent.length > 0 || findings?.stop?.ours || unfinished?.swap) && steps.length > 0)
      paths.push([progressField]);
    return paths.flatMap((path) => {
      const value = at(planned, ...path);
      const exists = path.length === 1 || !isEmpty(asObject(at(planned, ...path.slice(0, -1))));
      if (!exists || value === undefined || hasUnknown(value)) return [];
      // An argument that the plan changes has the planned value, whatever else a call does.
      const isOpen =
        equal(value, at(from, ...path)) || fieldsAlong(this.resource.fields, path).at(-1)?.role === "output";
      return isOpen ? [{ path, value }] : [];
    });
  }

  private announceLeftovers(steps: Step[]): void {
    const { memory, report } = this.world;
    const name = describe(this.resource, this.prior);
    if (memory.findings?.stop?.ours && steps.some(({ power }) => power === "up")) {
      const summary = `${name} is started by this change`;
      report(
        warning(summary, "An earlier apply stopped it for an update or a delete, and ended before starting it again."),
      );
    }
    const direction = steps.find(({ ofSwap }) => ofSwap)?.ofSwap;
    if (memory.unfinished?.swap && direction) {
      const fate =
        direction === "forward" ? "finishes" : "undoes it, or cleans up after it, as the config no longer asks for";
      const detail = `An earlier apply began it and did not end it. This change ${fate} it.`;
      report(warning(`${name} has an unfinished boot disk swap`, detail));
    }
    const unfinished = memory.unfinished?.fields ?? [];
    if (unfinished.length > 0 && steps.length > 0) {
      const summary = `${name} has an unfinished update, which is sent again`;
      const earlier = `An earlier update of ${unfinished.join(", ")}`;
      const detail = memory.unfinished?.operation
        ? `${earlier} has failed or is still running. The apply waits for it, and sends nothing if it succeeds.`
        : `${earlier} did not succeed, although the API may show the new value.`;
      report(warning(summary, detail));
    }
  }
}
