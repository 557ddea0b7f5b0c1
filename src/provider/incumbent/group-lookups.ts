// What the guard can learn of the objects around a group, a per-instance config or a VM from a template.
import { messageOf } from "../../core/diagnostic.ts";
import type { Runtime } from "../../core/run/ports.ts";
import { type Attributes, asText, equal, type Path } from "../../core/value.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import { combined, type Difference, eitherOf, NOT_KNOWN } from "../../parts/group/action.ts";
import { devicesOf, differenceBetween } from "../../parts/group/difference.ts";
import type { Host } from "../../parts/group/member.ts";
import { isOffTarget, proactiveBounds } from "../../parts/group/policy.ts";
import { meantBy } from "../../parts/group/previewed.ts";
import type { Properties } from "../../parts/template/preview.ts";
import { costUnderIncumbent } from "./cost.ts";
import type { GroupNotes } from "./group-notes.ts";
import { groupKey, MEMBERS, type Neighbours, templateKey, withoutUniqueId } from "./neighbours.ts";

export class GroupLookups {
  /** `mayRead` is false if the provider block asks for something that Steady's own requests would not honour. */
  constructor(
    private readonly notes: GroupNotes,
    private readonly runtime: () => Runtime,
    private readonly mayRead: () => boolean,
  ) {}

  async neighboursOf(
    type: string,
    prior: Attributes | null,
    planned: Attributes | null,
    causes: Path[] = [],
  ): Promise<Neighbours> {
    if (!prior) return {};
    const stays = equal(prior, planned);
    // Even a config that stays needs its group, as the engine may replace it unasked.
    if (MEMBERS.includes(type)) return { host: await this.hostFor(prior) };
    if (stays || !planned) return {};

    // A dry run finds out which templates the judgement asks about.
    const asked = new Set<string>();
    const ask: Neighbours["differenceOf"] = (from, { key, forerunners = [] }) => {
      for (const one of [from, ...(key ? [key] : forerunners)]) asked.add(one);
    };
    costUnderIncumbent(type, prior, planned, causes, undefined, undefined, { differenceOf: ask });
    const read = async (key: string) => [key, await this.template(key, asText(prior.project))] as const;
    const contents = new Map(await Promise.all([...asked].map(read)));
    const replacement = (key: string) => this.notes.of(withoutUniqueId(key))?.difference;
    // A note compares a template only with its own replacement, so the way from another one is taken in two steps.
    const byWayOf = (forerunner: string, from: string, before: Properties): Difference[] => {
      const [noted, halfway] = [replacement(forerunner), contents.get(forerunner)];
      if (!noted || forerunner === from) return noted ? [noted] : [];
      const first = halfway ? differenceBetween(before, halfway) : NOT_KNOWN;
      // The second step may undo the first.
      return [{ ...combined([first, noted]), least: "NONE" }];
    };
    return {
      differenceOf(from, { key, forerunners = [from] }) {
        const [before, after] = [contents.get(from), contents.get(key ?? "")];
        // The engine plans again during the apply, and then only reads can answer. So a note counts only if they work.
        if (!before) return undefined;
        if (key) return after && !replacement(key) ? differenceBetween(before, after) : undefined;
        const found = forerunners.flatMap((one) => byWayOf(one, from, before));
        return found.length > 0 ? eitherOf(found) : undefined;
      },
    };
  }

  private async hostFor(config: Attributes): Promise<Host | undefined> {
    const [key, project] = [groupKey(config), asText(config.project)];
    const group = await this.read<InstanceGroupManager>(key, project);
    if (!group) return undefined;
    const planned = this.notes.of(key)?.host;
    const links = (group.versions ?? []).map(({ instanceTemplate }) => templateKey(instanceTemplate ?? "", project));
    const templates = await Promise.all(links.map((link) => this.template(link, project)));
    return {
      proactive: [proactiveBounds(group) ?? [], planned?.proactive ?? []].flat(),
      isBehind: planned?.isBehind === true || isOffTarget(group),
      devices: templates.every((one) => one !== undefined) ? templates.flatMap(devicesOf) : undefined,
    };
  }

  private async template(key: string, project: string): Promise<Properties | undefined> {
    return meantBy(key, await this.read<compute.Schema$InstanceTemplate>(withoutUniqueId(key), project));
  }

  /** Trouble with a read must not fail a plan that the upstream has passed. The policy's bound then holds. */
  private async read<T>(path: string, project: string): Promise<T | undefined> {
    if (!this.mayRead()) return undefined;
    const { cloud, signal, log } = this.runtime();
    try {
      const answer = await cloud.get(addressOfLink(path), { signal, project, fresh: false });
      return answer.status === "found" ? (answer.body as T) : undefined;
    } catch (cause) {
      log(`Could not read ${path}: ${messageOf(cause)}`);
      return undefined;
    }
  }
}
