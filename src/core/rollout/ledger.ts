// Who has a turn in each group. Every provider process of a run replays the same ordered log, so all reach the same
// answer, and the earlier of two claims wins without a lock.
import type { Neighbour } from "../relations/relation.ts";

/** "claimed" is while it finds out whether the budget has room. */
type Stage = "queued" | "claimed" | "begun";

/** How a turn ended. "absent": it was deleted, and its replacement is yet to come. "off": it is meant to be down. */
export type Ending = "untouched" | "ready" | "off" | "absent";

export interface Halt {
  reason: string;
  /** The members that it is about. They may still be changed, and it is lifted once all are mended. */
  culprits: string[];
}

export type Entry = { group: string } & (
  | { stage: Stage; member: Neighbour }
  | { ending: Ending; member: Neighbour }
  | { created: Neighbour }
  | { halt: Halt }
);

export interface Post {
  entry: Entry;
  /** Whether the process that wrote it still runs. */
  isAlive(): boolean;
}

export interface SharedLog {
  /** False if the others cannot be told. */
  post(entry: Entry): boolean;
  /** What has been posted since the last call, ours included, in order. */
  news(): Post[];
}

interface Place extends Neighbour, Pick<Post, "isAlive"> {
  stage: Stage;
}

export class GroupLedger {
  halt: Halt | undefined;
  /** Counts the turns that have begun or ended, and the creates. */
  version = 0;
  readonly absent = new Map<string, Neighbour>();
  /** New members, which a list may not show yet. */
  readonly created = new Map<string, Neighbour>();
  /** By member, how its last turn ended. */
  readonly endings = new Map<string, Ending>();
  private readonly versions = new Map<string, number>();
  /** In the order of their claims. */
  private readonly places = new Map<string, Place>();

  at(...stages: Stage[]): Place[] {
    return [...this.places.values()].filter(({ stage, isAlive }) => stages.includes(stage) && isAlive());
  }

  /** The others that have begun, or whose claim came before this member's and still stands. */
  aheadOf(id: string): Place[] {
    const claims = this.at("claimed", "begun");
    const position = claims.findIndex((place) => place.id === id);
    return claims.filter(
      ({ stage }, index) => position < 0 || index < position || (index > position && stage === "begun"),
    );
  }

  /** Changes whenever a turn of this member begins or ends. */
  versionOf(id: string): number {
    return this.versions.get(id) ?? 0;
  }

  take({ entry, isAlive }: Post): void {
    if ("halt" in entry) this.halt ??= entry.halt;
    else if ("created" in entry) this.takeCreate(entry.created);
    else if ("ending" in entry) this.takeEnding(entry.member, entry.ending);
    else {
      const { member, stage } = entry;
      if (stage === "claimed") this.places.delete(member.id);
      this.places.set(member.id, { ...member, stage, isAlive });
      if (stage === "begun") this.versions.set(member.id, ++this.version);
    }
  }

  private takeEnding(member: Neighbour, ending: Ending): void {
    const hadBegun = this.places.get(member.id)?.stage === "begun";
    this.places.delete(member.id);
    if (hadBegun) this.versions.set(member.id, ++this.version);
    if (ending === "untouched") return;
    this.endings.set(member.id, ending);
    this.created.delete(member.id);
    if (ending === "absent") this.absent.set(member.id, member);
    else this.mend(member.id);
  }

  /** Under another name, any new member takes the place of the one that has been gone longest. */
  private takeCreate(member: Neighbour): void {
    const [longest = member.id] = this.absent.keys();
    const replaced = this.absent.has(member.id) ? member.id : longest;
    if (this.absent.delete(replaced)) this.mend(replaced);
    this.endings.delete(member.id);
    this.created.set(member.id, member);
    this.versions.set(member.id, ++this.version);
  }

  private mend(id: string): void {
    if (!this.halt?.culprits.includes(id)) return;
    const culprits = this.halt.culprits.filter((other) => other !== id);
    this.halt = culprits.length > 0 ? { ...this.halt, culprits } : undefined;
  }
}

export class Ledger {
  /** An entry could not be shared with the run's other provider processes. */
  isCutOff = false;
  private readonly groups = new Map<string, GroupLedger>();

  constructor(private readonly log?: SharedLog) {}

  post(entry: Entry): void {
    if (!this.isCutOff && this.log?.post(entry)) return;
    this.isCutOff = this.log !== undefined;
    this.of(entry.group).take({ entry, isAlive: () => true });
  }

  /** The group as it stands now. */
  of(key: string): GroupLedger {
    for (const post of this.log?.news() ?? []) this.known(post.entry.group).take(post);
    return this.known(key);
  }

  private known(key: string): GroupLedger {
    const group = this.groups.get(key) ?? new GroupLedger();
    this.groups.set(key, group);
    return group;
  }
}
