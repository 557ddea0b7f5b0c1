// Plans against what the server is known to answer. See ../baseline.ts.
import { asDeclared, baselineOf, discrepanciesIn, exchange, standingIn } from "../baseline.ts";
import type { Fields } from "../declare/field.ts";
import type { Discrepancy } from "../memory.ts";
import { ifKnown, type World } from "../scope.ts";
import { type Attributes, at, equal, type Path, putOrRemove, startsWith } from "../value.ts";
import { changesBetween } from "./changes.ts";
import { type Proposal, propose } from "./propose.ts";

export interface ProposalOnBaseline extends Proposal {
  /** The discrepancies that spare the plan a change. */
  baseline: Discrepancy[];
  /** Those whose declared value the config no longer asks for, as it fits the answer. */
  outdated: Discrepancy[];
}

const prefixesOf = (path: Path): Path[] => path.map((_, index) => path.slice(0, index + 1));

/** A value is no change if the config asks for what was declared, or for what came back. */
export function proposeOnBaseline(
  fields: Fields,
  config: Attributes,
  prior: Attributes,
  world: World,
): ProposalOnBaseline {
  const quietly = () => propose(fields, config, prior, { ...world, report() {} }).planned;
  const known = standingIn(prior, baselineOf(world.memory));
  if (known.length > 0) return againstBaseline(fields, config, prior, known, quietly(), world);

  const proposal = propose(fields, config, prior, world);
  // Steady has not written to an object that it imports or adopts, so there it expects the known quirks.
  const isForeign = !world.memory.ownership?.declared && !equal(proposal.planned, prior);
  const changes = isForeign ? changesBetween(fields, prior, proposal.planned, world) : [];
  const usual = (ifKnown(() => discrepanciesIn(changes)) ?? []).filter(({ isUsual }) => isUsual);
  return usual.length > 0
    ? againstBaseline(fields, config, prior, usual, proposal.planned, world)
    : { ...proposal, baseline: [], outdated: [] };
}

/** `plain` is what would be planned without the baseline. */
function againstBaseline(
  fields: Fields,
  config: Attributes,
  prior: Attributes,
  standing: Discrepancy[],
  plain: Attributes,
  world: World,
): ProposalOnBaseline {
  const echoed = asDeclared(prior, standing);
  const proposal = propose(fields, config, echoed, world);
  const keeps = (planned: Attributes, state: Attributes) => (path: Path) =>
    equal(at(planned, ...path), at(state, ...path));

  let { planned, hidden } = proposal;
  const [baseline, outdated]: [Discrepancy[], Discrepancy[]] = [[], []];
  for (const known of standing) {
    const prefixes = prefixesOf(known.path);
    const fitsAnswer = prefixes.find(keeps(plain, prior));
    const unchanged = fitsAnswer ?? prefixes.find(keeps(proposal.planned, echoed));
    if (unchanged) {
      planned = putOrRemove(planned, unchanged, at(prior, ...unchanged));
      hidden = hidden.filter(({ path }) => !startsWith(path, unchanged));
      if (!fitsAnswer) baseline.push(known);
      else if (!keeps(proposal.planned, echoed)(known.path)) outdated.push(known);
    } else if (known.isEntry && exchange(proposal.planned, known, known.declared, known.returned)) {
      planned = exchange(planned, known, known.declared, known.returned) ?? planned;
      baseline.push(known);
    }
  }
  return { ...proposal, planned, hidden, baseline, outdated };
}
