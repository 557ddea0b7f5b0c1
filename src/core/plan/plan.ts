import { undeletable } from "../declare/controls.ts";
import type { Change, Work } from "../declare/method.ts";
import { describe, type PowerState, type Resource } from "../declare/resource.ts";
import { error, InputError, warning } from "../diagnostic.ts";
import type { Intent, Memory } from "../memory.ts";
import { withOwnership } from "../ownership.ts";
import { rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asObject,
  at,
  equal,
  hasUnknown,
  isEmpty,
  isUnknown,
  type Path,
  put,
  SERVER_PICKS,
  showPath,
  UNKNOWN,
} from "../value.ts";
import { announce, type Cost, costOf } from "./announce.ts";
import { changesBetween } from "./changes.ts";
import { checkReplacement, outgoingOf } from "./preflight.ts";
import { type Proposal, propose } from "./propose.ts";
import { type Step, stepsFor } from "./steps.ts";

export interface Plan {
  /** Null for a destroy. */
  planned: Attributes | null;
  memory: Memory;
  changes: Change[];
  steps: Step[];
  /** The fields that force a replacement. */
  replace: Path[];
  /** Absent unless an existing object changes. */
  cost?: Cost;
}

const NO_WORK = { changes: [], steps: [], replace: [] };

/** Pure: it looks things up only through `world.ask`, and reports through `world.report`. */
export function planChange(
  resource: Resource,
  prior: Attributes | null,
  config: Attributes | null,
  world: World,
): Plan {
  if (config === null) return planDestroy(resource, prior, world);
  return prior === null
    ? planCreate(resource, config, world)
    : planUpdate(resource, prior, config, withOwnership(resource, prior, world));
}

function planDestroy(resource: Resource, prior: Attributes | null, world: World): Plan {
  const reason = prior && undeletable(resource, prior);
  if (reason) world.report(error(`${describe(resource, prior)} may not be deleted`, reason));
  return { ...NO_WORK, planned: null, memory: world.memory };
}

function planCreate(resource: Resource, config: Attributes, world: World): Plan {
  const { planned, selectors, hidden } = propose(resource.fields, config, null, { ...world, memory: {} });
  const reason = world.memory.intent?.undeletable;
  if (reason)
    world.report(error(`${describe(resource, planned)} cannot be replaced, as it may not be deleted`, reason));
  resource.checkPlan?.(rootScope(world, planned), null).forEach(world.report);
  const outgoing = world.memory.intent?.outgoing;
  if (outgoing) checkReplacement(resource, planned, outgoing, { ...world, memory: {} }).forEach(world.report);
  // The delete of a replacement is handed this memory, and stores it again if it fails.
  const memory: Memory = { ...world.memory, intent: { level: "live", selectors, hidden } };
  return { ...NO_WORK, planned: hide(planned, hidden), memory };
}

const hide = (planned: Attributes, hidden: Intent["hidden"]) =>
  hidden.reduce((value, { path }) => put(value, path, SERVER_PICKS), planned);

/** The power state to end in: what the config asks for, else running if we stranded it, else as it is. */
export function wantedPower(
  { power }: Resource,
  have: Attributes,
  want: Attributes,
  memory: Memory,
): PowerState | undefined {
  if (!power) return undefined;
  const now = power.state(have);
  if (want[power.field] === UNKNOWN) return now === "stopped" ? "running" : "stopped";
  return power.wanted(want) ?? (memory.stop?.ours && now === "stopped" ? "running" : now);
}

function planUpdate(resource: Resource, prior: Attributes, config: Attributes, world: World): Plan {
  const { memory } = world;
  const proposal = propose(resource.fields, config, prior, world);
  const { planned } = proposal;
  const changes = changesBetween(resource.fields, prior, planned, world, memory.unfinished);
  const replace = changes.filter(({ method }) => method.effect === "replace").map(({ path }) => path);
  const refused = changes.find(({ method }) => method.effect === "refuse");
  if (refused && replace.length === 0) {
    const summary = `Cannot change ${showPath(refused.path)} of ${describe(resource, prior)}`;
    throw new InputError(summary, refused.method.advice?.(refused) ?? "", refused.path);
  }

  const work: Work = {
    address: resource.address(prior),
    have: prior,
    want: planned,
    scope: rootScope(world, planned),
    live: {},
    current: {},
    request: {},
    declares: (path) => !isEmpty(at(config, ...path)),
  };
  const steps =
    replace.length > 0 ? [] : stepsFor(resource, changes, work, wantedPower(resource, prior, planned, memory));
  const intent: Intent = {
    level: "live",
    selectors: [],
    hidden: [],
    undeletable: undeletable(resource, prior),
    outgoing: outgoingOf(resource, prior, planned, world),
  };
  const pressing = changes.filter(({ method }) => method.effect !== "defer");
  if (pressing.length === 0 && steps.length === 0) return { ...NO_WORK, planned: prior, memory: { ...memory, intent } };

  const cost = costOf(resource, prior, changes, steps);
  if (replace.length === 0) resource.checkPlan?.(work.scope, prior).forEach(world.report);
  announce({ resource, prior, planned, defaults: world.defaults, cost, steps }).forEach(world.report);
  announceLeftovers(resource, prior, steps, world);

  const hidden = [...proposal.hidden, ...unsettledBy(resource, steps, proposal, prior, memory)];
  let shown = hide(planned, hidden);
  // If the unknown values prove unchanged, the second plan is empty, and this one must not contradict it.
  if (pressing.length > 0 && pressing.every(({ to }) => hasUnknown(to, "config"))) {
    for (const { path, method } of changes) if (method.effect === "defer") shown = put(shown, path, UNKNOWN);
  }
  return {
    planned: shown,
    memory: { ...memory, intent: { ...intent, level: cost.level, selectors: proposal.selectors, hidden } },
    changes,
    steps,
    replace,
    cost,
  };
}

/** The values that the steps leave to the server, each with what it is now. */
function unsettledBy(resource: Resource, steps: Step[], { planned }: Proposal, prior: Attributes, memory: Memory) {
  const paths = steps.flatMap(({ unsettles = [] }) => unsettles);
  const leftover = memory.unfinished?.length || memory.stop?.ours;
  if (resource.progressField && leftover && steps.length > 0) paths.push([resource.progressField]);
  return paths.flatMap((path) => {
    const value = at(planned, ...path);
    const exists = path.length === 1 || !isEmpty(asObject(at(planned, ...path.slice(0, -1))));
    if (!exists || value === undefined || isUnknown(value) || !equal(value, at(prior, ...path))) return [];

    return [{ path, value }];
  });
}

function announceLeftovers(resource: Resource, prior: Attributes, steps: Step[], { memory, report }: World): void {
  const name = describe(resource, prior);
  if (memory.stop?.ours && steps.some(({ power }) => power === "up")) {
    report(
      warning(
        `${name} will be started`,
        "An earlier apply stopped it for an update and ended before starting it again.",
      ),
    );
  }
  if (memory.unfinished?.length && steps.length > 0) {
    const detail = `An earlier update of ${memory.unfinished.join(", ")} did not succeed, although the API may show the new value.`;
    report(warning(`${name} has an unfinished update, which will be sent again`, detail));
  }
}
