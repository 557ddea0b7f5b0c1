// The rollout groups that a plan keeps, and what its deletes take from each at once.
import type { Group } from "../declare/rollout.ts";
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
  members: Set<string>;
  disrupted: Map<string, string>;
  /** The object whose plan has said that it is over its budget. */
  reportedBy?: string;
}

export class KeptGroups {
  private readonly groups = new Map<string, Kept>();

  add(keeper: Keeper): void {
    const { group, member } = keeper;
    const kept = this.groups.get(group.key) ?? { keeper, members: new Set(), disrupted: new Map() };
    if (group.budget < kept.keeper.group.budget) kept.keeper = keeper;
    if (member) kept.members.add(member.id);
    if (member?.isDisrupted) kept.disrupted.set(member.id, member.title);
    this.groups.set(group.key, kept);
  }

  get(key: string): Keeper | undefined {
    return this.groups.get(key)?.keeper;
  }

  /** Each is given to one `asker` only. */
  overdrafts(removals: Iterable<Removal>, asker: string): Overdraft[] {
    if (this.groups.size === 0) return [];
    const losses = new Map<Kept, Map<string, { title: string; holdsPlace: boolean }>>();
    const count = (kept: Kept | undefined, { id, title }: Neighbour, holdsPlace: boolean) => {
      if (kept) losses.set(kept, (losses.get(kept) ?? new Map()).set(id, { title, holdsPlace }));
    };
    for (const removal of removals) {
      // A plain delete takes its turn and is done. The rest keep their place for as long as the engine likes.
      for (const key of removal.groups ?? []) count(this.groups.get(key), removal, removal.successor !== undefined);
      for (const { on } of removal.effects.filter(({ level }) => level !== "live")) {
        for (const kept of this.groups.values())
          if (kept.members.has(on.id) && !losses.get(kept)?.has(on.id)) count(kept, on, true);
      }
    }
    return [...losses].flatMap(([kept, lost]) => {
      const { group, advice } = kept.keeper;
      const isFull = [...lost.values()].filter(({ holdsPlace }) => holdsPlace).length === group.budget;
      const updated = isFull ? [...kept.disrupted].find(([id]) => !lost.has(id))?.[1] : undefined;
      const isOver = lost.size > group.budget;
      if ((!isOver && !updated) || (kept.reportedBy ?? asker) !== asker) return [];
      kept.reportedBy = asker;
      const titles = [...lost.values()].map(({ title }) => title).sort();
      return [{ group, advice, titles, updated: isOver ? undefined : updated }];
    });
  }
}
