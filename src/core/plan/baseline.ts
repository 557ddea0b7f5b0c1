// Plans against what the server is known to answer. See ../baseline.ts.
import { asDeclared, baselineOf, exchange } from "../baseline.ts";
import type { Fields } from "../declare/field.ts";
import type { Discrepancy } from "../memory.ts";
import type { World } from "../scope.ts";
import { type Attributes, at, equal, type Path, putOrRemove, startsWith } from "../value.ts";
import { type Proposal, propose } from "./propose.ts";

export interface ProposalOnBaseline extends Proposal {
  /** The discrepancies that spare the plan a change. */
  baseline: Discrepancy[];
}

const prefixesOf = (path: Path): Path[] => path.map((_, index) => path.slice(0, index + 1));

/** A value is no change if the config asks for what was declared, or for what came back. */
export function proposeOnBaseline(
  fields: Fields,
  config: Attributes,
  prior: Attributes,
  world: World,
): ProposalOnBaseline {
  const standing = baselineOf(world.memory).filter((known) => exchange(prior, known, known.returned, known.declared));
  if (standing.length === 0) return { ...propose(fields, config, prior, world), baseline: [] };

  const echoed = asDeclared(prior, standing);
  const proposal = propose(fields, config, echoed, world);
  const plain = propose(fields, config, prior, { ...world, report() {} }).planned;
  const keeps = (planned: Attributes, state: Attributes) => (path: Path) =>
    equal(at(planned, ...path), at(state, ...path));

  let { planned, hidden } = proposal;
  const baseline: Discrepancy[] = [];
  for (const known of standing) {
    const prefixes = prefixesOf(known.path);
    const fitsAnswer = prefixes.find(keeps(plain, prior));
    const unchanged = fitsAnswer ?? prefixes.find(keeps(proposal.planned, echoed));
    if (unchanged) {
      planned = putOrRemove(planned, unchanged, at(prior, ...unchanged));
      hidden = hidden.filter(({ path }) => !startsWith(path, unchanged));
      if (!fitsAnswer) baseline.push(known);
    } else if (known.isEntry && exchange(proposal.planned, known, known.declared, known.returned)) {
      planned = exchange(planned, known, known.declared, known.returned) ?? planned;
      baseline.push(known);
    }
  }
  return { ...proposal, planned, hidden, baseline };
}
