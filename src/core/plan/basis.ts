// Turns the overrides of an object that has a basis into the config that is planned. See ../declare/basis.ts.
import type { Cost } from "../cost/cost.ts";
import { subjectOf, verdictOn } from "../cost/verdict.ts";
import type { Basis, Model } from "../declare/basis.ts";
import { type Fields, isUnset } from "../declare/field.ts";
import { advising, type Change, replace } from "../declare/method.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { unlessReplaced, warning } from "../diagnostic.ts";
import type { MadeFrom, NextBasis } from "../memory.ts";
import { rootScope, type Scope, type World } from "../scope.ts";
import {
  type Attributes,
  asObject,
  asText,
  at,
  distinct,
  equal,
  filterKeys,
  hasUnknown,
  isEmpty,
  isObject,
  type JsonObject,
  mapValues,
  overlap,
  type Path,
  SERVER_PICKS,
  showPaths,
  UNKNOWN,
  type Value,
} from "../value.ts";
import { changesBetween } from "./changes.ts";
import type { PlanContext } from "./context.ts";
import { type Delta, deltaOf } from "./delta.ts";
import { propose } from "./propose.ts";
import type { Step } from "./steps.ts";

export interface Succession {
  /** The overrides, with what a new basis changes. */
  config: Attributes;
  /** The same with all of the new basis, for a part that is made anew. */
  whole: Attributes;
  released: Path[];
  /** The fields in which the basis asks for something. */
  fields: string[];
  /** Why the object must be replaced, whatever the fields say. */
  reasons: string[];
  /** What the update is to remember. */
  next?: NextBasis;
  /** Says what the update leaves otherwise than a new object would have it. */
  announce?(changes: readonly Change[]): void;
}

export function successionOf(
  resource: Resource,
  prior: Attributes,
  config: Attributes,
  world: World,
  context: PlanContext,
): Succession {
  const { basis } = resource;
  return basis ? new Successor(resource, basis, prior, config, world, context).plan() : unchanged(config);
}

const unchanged = (config: Attributes): Succession => ({
  config,
  whole: config,
  released: [],
  fields: [],
  reasons: [],
});

/** `over` where it sets something, and else `under`. */
function overlaid(fields: Fields, over: Attributes, under: Attributes): Attributes {
  const result = { ...over };
  for (const [name, value] of Object.entries(under)) {
    const [field, own = null] = [fields[name], over[name]];
    if (!field || field.role === "output" || isUnset(field, own)) result[name] = value;
    else if (!isObject(own) || !isObject(value)) continue;
    else if (field.kind.shape === "block") result[name] = overlaid(field.kind.fields, own, value);
    else result[name] = { ...value, ...own };
  }
  return result;
}

/** Says where there is a value, and not which: it may be a secret. */
function marked(value: Value): Value {
  if (Array.isArray(value)) return value.map(marked);
  return isObject(value) ? mapValues(value, marked) : !isEmpty(value);
}

const isAmong = (changes: readonly Change[], { path, to }: Change): boolean =>
  changes.some(
    (other) =>
      overlap(other.path, path) && (other.path.length !== path.length || hasUnknown(other.to) || equal(other.to, to)),
  );

class Successor {
  private readonly site: Scope;
  private readonly held: MadeFrom | undefined;
  /** The link in state, and the one in the config. The second is empty while it is not known. */
  private readonly old: string;
  private readonly link: string;
  /** The config without the arguments that only `ignore_changes` has filled. A new object would be made from this. */
  private readonly overrides: Attributes;
  /** The maps of which it has filled only some entries. The rest of such a map stands, or follows the basis. */
  private readonly pinned: Attributes;
  private readonly config: Attributes;

  constructor(
    private readonly resource: Resource,
    private readonly basis: Basis,
    private readonly prior: Attributes,
    config: Attributes,
    private readonly world: World,
    private readonly context: PlanContext,
  ) {
    this.site = rootScope(world, prior);
    this.held = world.memory.findings?.basis;
    [this.old, this.link] = [asText(prior[basis.field]), asText(config[basis.field])];
    const { written } = context;
    const ignored = filterKeys(
      config,
      (name) => written[basis.field] != null && basis.hides(name, config) && !basis.hides(name, written),
    );
    this.pinned = filterKeys(ignored, (name) => {
      const [some, all] = [config[name], prior[name]];
      return resource.fields[name]?.kind.shape === "map" && isObject(some) && !equal(some, all);
    });
    this.overrides = { ...config, ...mapValues(ignored, (_, name) => written[name] ?? null) };
    this.config = { ...config, ...mapValues(this.pinned, () => null) };
  }

  private withPinned(given: Attributes): Attributes {
    return mapValues(given, (value, name) => (isObject(value) ? { ...value, ...asObject(this.pinned[name]) } : value));
  }

  plan(): Succession {
    const { basis, held, old, link, site, context } = this;
    if (!old) return this.adopting();
    const isSame = link !== "" && basis.isSame(old, link, site);
    // An apply that makes it again under its name plans the object anew, and then only its notes tell.
    const id = basis.idOf(old, site);
    const isMadeNow = () => context.hasRemoved(id) || context.notes.isCreated(id);
    const isRemade = isSame && context.mayBeApplying && !basis.isKnownEarly(link) && isMadeNow();
    const isRespelt = link !== old && held?.contents !== undefined;
    if (isSame && !isRemade && !isRespelt && !held?.attempted) return this.staying();
    const next = this.model();
    if (typeof next !== "string") return this.following(next);
    if (isSame) return this.staying();
    const reason = `What the new ${basis.noun} holds cannot be known in this plan, so the ${this.resource.noun} is replaced. ${next}`;
    return { ...this.keeping(undefined), reasons: [reason] };
  }

  private model(): Model | string {
    const { basis, link, old, site } = this;
    const foretold = basis.foretold(link || old, site);
    if (!link) return foretold ?? `To keep it where possible, apply the ${basis.noun} first, with -target.`;
    // The plan that comes before an apply may find the one that is about to be replaced.
    if (foretold && !this.context.mayBeApplying) return foretold;
    const found = basis.read(link, site);
    return typeof found === "string" ? (foretold ?? found) : found;
  }

  private get olds(): JsonObject[] {
    const { contents, attempted = [] } = this.held ?? {};
    return contents ? [contents, ...attempted] : [];
  }

  private keeping(now: Attributes | undefined): Succession {
    return unchanged(this.basis.complete(this.config, now, this.prior));
  }

  private settingsOf(contents: JsonObject): Attributes {
    return this.basis.compare([contents], { contents }, this.config, this.site).now as Attributes;
  }

  /** After an import or a move, the object is taken to be what its basis gives. */
  private adopting(): Succession {
    const { basis, link, site } = this;
    const found = link ? basis.read(link, site) : "";
    if (typeof found === "string") return this.keeping(undefined);
    const { now } = basis.compare([], found, this.config, site);
    return {
      ...this.keeping(undefined),
      next: { link, contents: found.contents },
      announce: (changes) => this.warnOfRest(now as Attributes, [], changes),
    };
  }

  private staying(): Succession {
    const { basis, held, link, config, site, resource, prior } = this;
    if (held?.contents && held.found) {
      const { was, now, reasons } = basis.compare(this.olds, { contents: held.found }, config, site);
      const paths = this.changesFor(this.deltaBetween(was as Attributes[], now as Attributes)).map(({ path }) => path);
      const summary = `The ${basis.noun} of ${describe(resource, prior)} was made again under its name`;
      const detail =
        `It now differs${paths.length > 0 ? ` in ${showPaths(paths)}` : ""}, and nothing is planned for that, as ` +
        `${basis.field} is unchanged. To follow it, spell that link another way, such as self_link_unique.`;
      if (paths.length + reasons.length > 0) this.world.report(unlessReplaced(warning(summary, detail, [basis.field])));
    }
    const next = held?.contents && !held.attempted ? { link, contents: held.contents } : undefined;
    return { ...this.keeping(held?.contents && this.settingsOf(held.contents)), next };
  }

  private following(model: Model): Succession {
    const { basis, config, prior, link } = this;
    const { fields } = this.resource;
    const { reasons, unmodelled, ...settings } = basis.compare(this.olds, model, this.overrides, this.site);
    const [was, now] = [settings.was as Attributes[], settings.now as Attributes];
    const { released, abandoned, ...delta } = this.deltaBetween(was, now);
    const given = this.withPinned(delta.given);
    const planned = basis.complete(overlaid(fields, config, given), now, prior);
    const asked = distinct([...Object.keys(given), ...released.map(([name]) => String(name))]);
    const isIdle = asked.length + abandoned.length + unmodelled.length === 0 && this.olds.length > 0;
    const isUnread = (path: Path) => !at(prior, ...path) && fieldIsBeta(fields, path);
    return {
      // The engine takes only a value that differs as a reason to replace.
      config:
        reasons.length > 0 && (!link || link === this.old) ? { ...planned, [basis.field]: SERVER_PICKS } : planned,
      whole: overlaid(fields, config, this.unhidden(now)),
      released,
      fields: asked,
      reasons,
      next:
        model.createdAt === undefined
          ? { link: "" }
          : { link, contents: model.contents, given: asObject(marked(given)) },
      announce: (changes) => {
        const rest = [...abandoned, ...released.filter(isUnread), ...unmodelled.map((name) => [name])];
        if (!isIdle) this.warnOfRest(now, rest, changes);
        this.warnOfIgnored(was, now);
      },
    };
  }

  private warnOfIgnored(was: Attributes[], now: Attributes): void {
    const { resource, basis, config, overrides, prior, world } = this;
    const isIgnored = (name: string) => name in now && basis.hides(name, config) && !basis.hides(name, overrides);
    const { given, released } = deltaOf(filterKeys(resource.fields, isIgnored), was, now, prior, world);
    const names = distinct([...Object.keys(given), ...released.map(([name]) => String(name))]);
    if (names.length === 0 || this.olds.length === 0) return;
    world.report(
      warning(
        `${describe(resource, prior)} does not get the new ${basis.noun}'s ${names.join(", ")}`,
        `The config ignores changes there. To have all of the ${basis.noun}, pass -replace.`,
      ),
    );
  }

  private unhidden(settings: Attributes): Attributes {
    return filterKeys(settings, (name) => !this.basis.hides(name, this.config));
  }

  private deltaBetween(was: Attributes[], now: Attributes): Delta {
    const names = Object.keys(this.unhidden(now));
    const fields = filterKeys(this.resource.fields, (name) => names.includes(name));
    return deltaOf(fields, was, now, this.prior, this.world);
  }

  /** Where the object would change, beyond what its overrides ask for. */
  private changesFor({ given, released }: Delta): Change[] {
    const { resource, basis, prior } = this;
    const changesWith = (config: Attributes, world: World) => {
      const { planned } = propose(resource.fields, basis.complete(config, undefined, prior), prior, world);
      const changes = changesBetween(resource.fields, prior, planned, world);
      return changes.filter(({ method }) => !["record", "defer"].includes(method.effect));
    };
    const quiet = { ...this.world, report() {} };
    const own = changesWith(this.config, quiet);
    const all = changesWith(overlaid(resource.fields, this.config, this.withPinned(given)), { ...quiet, released });
    return all.filter((change) => !isAmong(own, change));
  }

  private warnOfRest(now: Attributes, known: Path[], changes: readonly Change[]): void {
    const { resource, basis, prior } = this;
    // The object has the links that its basis made for it, beside those that the basis names.
    const links = resource.relations?.links?.field;
    const asBasis = filterKeys(prior, (name) => name !== links);
    const differing = this.changesFor(this.deltaBetween([asBasis], now));
    const rest = [...known, ...differing.filter((change) => !isAmong(changes, change)).map(({ path }) => path)];
    if (rest.length === 0) return;
    const why =
      this.olds.length > 0
        ? `Only what differs between the old ${basis.noun} and the new one is changed, and only if it has a way there.`
        : `Steady has no record of the ${basis.noun} that it was made from, so it cannot tell who set these.`;
    this.world.report(
      warning(
        `${describe(resource, prior)} keeps values that a new one from its ${basis.noun} would not have`,
        `They are in ${showPaths(rest)}. ${why} To change them, set them in the config, or pass -replace.`,
      ),
    );
  }
}

function fieldIsBeta(fields: Fields, [name, ...rest]: Path): boolean {
  const field = typeof name === "string" ? fields[name] : undefined;
  if (!field) return rest.length > 0 && fieldIsBeta(fields, rest);
  return field.beta === true || ("fields" in field.kind && rest.length > 0 && fieldIsBeta(field.kind.fields, rest));
}

const replacing = (change: Change, why: string): Change => ({ ...change, method: advising(replace, why) });

/** The same changes, where the link replaces the object if the succession has reasons for that. */
export function withReasons({ basis }: Resource, { reasons }: Succession, changes: Change[]): Change[] {
  const isLink = ({ path }: Change) => reasons.length > 0 && path[0] === basis?.field;
  return changes.map((change) => (isLink(change) ? replacing(change, reasons.join("\n")) : change));
}

/** An apply cannot turn an update into a replacement, so leave to stop that is not known yet counts as none. */
function doubtsAboutStop({ power }: Resource, planned: Attributes, steps: Step[]): string[] {
  const mayPause = steps.some((step) => step.power === "pause") || planned[power?.field ?? ""] === UNKNOWN;
  if (!power || !mayPause || steps.some(({ ofSwap }) => ofSwap)) return [];
  const reason = power.forbidsRestart(mapValues(planned, (value) => (value === UNKNOWN ? null : value)));
  return reason ? [`Whether it may be stopped is not known until apply. ${reason}`] : [];
}

/**
 * A new basis can always be had by a replacement, and hashicorp/google makes one. So a change that it asks for, and that
 * would fail the plan as an update, replaces the object. `update` is absent if some change is refused.
 */
export function withLastResort(
  resource: Resource,
  { fields }: Succession,
  { planned, changes }: { planned: Attributes; changes: Change[] },
  update: { steps: Step[]; cost: Cost } | undefined,
  { defaults }: World,
): Change[] {
  const { basis, noun } = resource;
  const isAsked = ({ path }: Change) => fields.includes(String(path[0]));
  const refusals = update ? verdictOn(subjectOf(resource, asObject(planned)), update.cost, { defaults }).refusals : [];
  const stops = ({ path }: Change) =>
    update?.steps.some(({ needsStop, paths }) => needsStop && paths.some((other) => overlap(other, path)));
  const remedies = refusals.flatMap((refusal) => {
    if (refusal.kind === "restartForbidden") return [refusal.reason];
    return refusal.kind === "storedData"
      ? ['It discards local SSD data, which max_disruption = "replace" allows.']
      : [];
  });
  if (update && remedies.length === 0) remedies.push(...doubtsAboutStop(resource, planned, update.steps));
  return changes.map((change) => {
    if (!isAsked(change)) return change;
    if (change.method.effect === "refuse")
      return replacing(change, `No update can give it the new ${basis?.noun}'s ${showPaths([change.path])}.`);
    const why = `The new ${basis?.noun} needs only a restart, which would keep the ${noun}. ${remedies.join(" ")}`;
    return remedies.length > 0 && stops(change) ? replacing(change, why) : change;
  });
}
