// One member's wait for room in one group's budget.
import type { Group, Member } from "../declare/rollout.ts";
import { parseDuration } from "../declare/scalars.ts";
import { Failure } from "../diagnostic.ts";
import type { Neighbour } from "../relations/relation.ts";
import type { Task } from "../run/task.ts";
import type { Ending, GroupLedger, Halt } from "./ledger.ts";
import { pauseAfter } from "./pauses.ts";
import type { Survey, Unavailable } from "./survey.ts";

const LEDGER_POLL_MS = 20;
/** Time for the creates that the engine starts along with the first updates to show themselves. */
const HEAD_START_MS = 300;
const MOST_NAMED = 5;

export class Queue {
  private readonly self: Neighbour;
  /** Since when only the members' health has stood in the way, and the ledger's version then. */
  private stall: { since: number; version: number } | undefined;
  private readonly arrived = Date.now();

  constructor(
    readonly group: Group,
    readonly survey: Survey,
    private readonly member: Member,
    private readonly task: Task,
  ) {
    this.self = { id: member.id, title: member.title };
  }

  /** Returns once the member may go down, and says whether it is unavailable already. */
  async enter(): Promise<boolean> {
    const { task, group, member } = this;
    this.post("queued");
    task.runtime.progress?.(`Waiting for its turn in ${group.title}`);
    for (; ; await task.sleep(LEDGER_POLL_MS)) {
      task.watch.signal.throwIfAborted();
      this.checkHalt();
      const isSick = member.outage ? true : await this.tryClaim();
      if (isSick === undefined) continue;
      this.begin();
      return isSick;
    }
  }

  /** Goes ahead without asking, as a member may that is down and is only to be started. */
  begin(): void {
    this.post("begun");
  }

  leave(ending: Ending, reason?: string): void {
    const { ledger } = this.task.runtime;
    const { key: group } = this.group;
    // The halt comes first, so that nobody takes the place in between.
    if (reason) ledger.post({ group, halt: { reason, culprits: [this.self.id] } });
    ledger.post({ group, ending, member: this.self });
  }

  private get book(): GroupLedger {
    return this.task.runtime.ledger.of(this.group.key);
  }

  private post(stage: "queued" | "claimed" | "begun"): void {
    this.task.runtime.ledger.post({ group: this.group.key, stage, member: this.self });
  }

  private checkHalt(): void {
    const { halt } = this.book;
    if (!halt || halt.culprits.includes(this.self.id)) return;
    const untouched = `The rollout of ${this.group.title} has halted, so nothing was done to this one.`;
    throw new Failure("refused", `${untouched} Apply again once the cause is mended.\n${halt.reason}`);
  }

  /** Undefined if it must wait. Otherwise it holds a claim, and this says whether it is sick itself. */
  private async tryClaim(): Promise<boolean | undefined> {
    const { group, survey, self } = this;
    if (!this.isWorthAsking()) return undefined;
    this.post("claimed");
    // The look begins after the claim, so whoever goes down meanwhile is ahead of us or counts us.
    const found = this.book.aheadOf(self.id).length < group.budget ? await survey.look(this.task) : undefined;
    this.checkHalt();
    if (found && this.hasRoom(found.unavailable)) return this.isSick(found.unavailable);
    this.post("queued");
    return undefined;
  }

  private isWorthAsking(): boolean {
    const { book, group, survey } = this;
    const now = Date.now();
    if (book.version === 0 && now - this.arrived < HEAD_START_MS * (this.task.runtime.pace ?? 1)) return false;
    if (book.aheadOf(this.self.id).length >= group.budget) return false;
    const { last } = survey;
    if (last?.version !== book.version || this.hasRoom(last.unavailable)) return true;
    if (this.stall?.version !== book.version) this.stall = { since: now, version: book.version };
    const { since } = this.stall;
    if (book.at("begun").length === 0) this.haltIfOverdue(last.unavailable, last.began - since);
    return now - last.ended >= pauseAfter(now - since) * (this.task.runtime.pace ?? 1);
  }

  private isSick(unavailable: readonly Unavailable[]): boolean {
    return unavailable.some(({ id, isUnproven }) => id === this.self.id && !isUnproven);
  }

  private hasRoom(unavailable: readonly Unavailable[]): boolean {
    const { book, group, self } = this;
    const ahead = book.aheadOf(self.id);
    const counted = this.isSick(unavailable) ? ahead : [...ahead, ...unavailable, ...book.absent.values()];
    return new Set(counted.map(({ id }) => id).filter((id) => id !== self.id)).size < group.budget;
  }

  private haltIfOverdue(unavailable: readonly Unavailable[], waitedMs: number): void {
    const { key, readyTimeout, settle, budget } = this.group;
    const culprits = unavailable.filter(({ id }) => id !== this.self.id);
    const isSettling = culprits.every(({ isUnproven }) => isUnproven);
    if (waitedMs < (parseDuration(readyTimeout) ?? 0) + (isSettling ? (parseDuration(settle) ?? 0) : 0)) return;
    const more = culprits.length - MOST_NAMED;
    const halt: Halt = {
      culprits: culprits.map(({ id }) => id),
      reason: [
        `Members that were unavailable already use up max_unavailable = ${budget}.`,
        ...culprits.slice(0, MOST_NAMED).map(({ title, reason }) => notReady(title, readyTimeout, reason)),
        ...(more > 0 ? [`Nor did ${more} more.`] : []),
        "If one of them can be mended only after the others have changed, raise max_unavailable for that apply.",
      ].join("\n"),
    };
    this.task.runtime.ledger.post({ group: key, halt });
  }
}

export const notReady = (title: string, limit: string, reason: string): string =>
  `${title} did not become ready within ${limit}. ${reason}`;
