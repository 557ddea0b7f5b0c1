// The rollout groups that a plan keeps, and what its deletes take from each at once.
import type { Group } from "../declare/rollout.ts";
import { addTo } from "./multimap.ts";
import type { Removal } from "./notes.ts";
import type { Neighbour } from "./relation.ts";

/** A group that has a member after this plan. */
export interface Keeper {
  group: Group;
  /** Some of its settings are not known yet, and are left out. */
  isPartial?: boolean;
  /** That member, if it runs and stays, and whether the plan takes it down for an update. */
  member?: Neighbour & { isDisrupted: boolean };
  advice: string;
}

export interface Overdraft extends Pick<Keeper, "group" | "advice"> {
  /** The members that go, or that lose something to a delete. */
  titles: string[];
  /** If those fit the budget, a member whose update would have no room beside them. */
  updated?: string;
}

interface Kept {
  /** The one whose budget is the smallest. */
  keeper: Keeper;
  disrupted: Map<string, string>;
  /** The object whose plan has said that it is over its budget. */
  reportedBy?: string;
}

/** The removals that stand. */
interface Removals {
  of(id: string): Removal | undefined;
  affecting(id: string): Removal[];
}

/** Each plan asks for the overdrafts, so it must not cost a look at every removal or every group. */
export class KeptGroups {
  private readonly groups = new Map<string, Kept>();
  /** By member, the keys of its groups. */
  private readonly memberships = new Map<string, Set<string>>();
  /** By group, the objects that a removal has named. That removal may have been withdrawn since. */
  private readonly named = new Map<string, Set<string>>();
  /** The keys of the groups that have had news since they were last judged. */
  private readonly unjudged = new Set<string>();
  /** By asker, the keys of the groups that its plan has said to be over their budget. */
  private readonly reported = new Map<string, Set<string>>();

  constructor(private readonly removals: Removals) {}

  add(keeper: Keeper): void {
    const { group, member } = keeper;
    const kept = this.groups.get(group.key) ?? { keeper, disrupted: new Map() };
    if (group.budget < kept.keeper.group.budget) kept.keeper = keeper;
    if (member) addTo(this.memberships, member.id, group.key);
    if (member && this.removals.affecting(member.id).length > 0) addTo(this.named, group.key, member.id);
    if (member?.isDisrupted) kept.disrupted.set(member.id, member.title);
    this.groups.set(group.key, kept);
    this.unjudged.add(group.key);
  }

  /** For a removal that is new, or withdrawn. */
  reconsider({ id, groups = [], effects }: Removal): void {
    const name = (member: string, keys: Iterable<string>) => {
      for (const key of keys) {
        addTo(this.named, key, member);
        this.unjudged.add(key);
      }
    };
    name(id, groups);
    for (const { on } of effects) name(on.id, this.memberships.get(on.id) ?? []);
  }

  get(key: string): Keeper | undefined {
    return this.groups.get(key)?.keeper;
  }

  /** Each is given to one `asker` only. */
  overdrafts(asker: string): Overdraft[] {
    const keys = new Set([...(this.reported.get(asker) ?? []), ...this.unjudged]);
    this.unjudged.clear();
    return [...keys].flatMap((key) => {
      const kept = this.groups.get(key);
      const overdraft = kept && (kept.reportedBy ?? asker) === asker && this.overdraftOf(kept);
      if (!overdraft) return [];
      kept.reportedBy = asker;
      addTo(this.reported, asker, key);
      return [overdraft];
    });
  }

  private overdraftOf({ keeper: { group, advice }, disrupted }: Kept): Overdraft | undefined {
    const named = this.named.get(group.key);
    if (!named || named.size < group.budget) return undefined;
    const lost = [...named].flatMap((id) => this.lossOf(id, group.key) ?? []);
    const titles = lost.map(({ title }) => title).sort();
    if (lost.length > group.budget) return { group, advice, titles };
    if (lost.filter(({ holdsPlace }) => holdsPlace).length < group.budget) return undefined;
    const updated = [...disrupted].find(([id]) => !this.lossOf(id, group.key))?.[1];
    return updated ? { group, advice, titles, updated } : undefined;
  }

  /** A plain delete takes its turn and is done. The rest keep their place for as long as the engine likes. */
  private lossOf(id: string, key: string): { title: string; holdsPlace: boolean } | undefined {
    const own = this.removals.of(id);
    if (own?.groups?.includes(key)) return { title: own.title, holdsPlace: own.successor !== undefined };
    if (!this.memberships.get(id)?.has(key)) return undefined;
    const effect = this.removals
      .affecting(id)
      .flatMap(({ effects }) => effects)
      .find(({ on, level }) => on.id === id && level !== "live");
    return effect && { title: effect.on.title, holdsPlace: true };
  }
}
