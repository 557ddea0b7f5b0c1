// One change of one member: it waits for room in the budget, is drained, and holds its place until it is ready again.
import { describe, type Resource } from "../declare/resource.ts";
import type { Group, Member, Problem, Rollout } from "../declare/rollout.ts";
import { parseDuration } from "../declare/scalars.ts";
import { Failure, failedAs, messageOf, warning } from "../diagnostic.ts";
import type { Step } from "../plan/steps.ts";
import { holderOf } from "../relations/hand-over.ts";
import type { Move, Reading } from "../run/executor.ts";
import type { Task } from "../run/task.ts";
import type { Attributes } from "../value.ts";
import { groupsOfUpdate } from "./budget.ts";
import type { Ending } from "./ledger.ts";
import { pauseAfter } from "./pauses.ts";
import { notReady, Queue } from "./queue.ts";
import { Survey } from "./survey.ts";

export class Turn {
  private queues: Queue[] = [];
  private member: Member | undefined;
  private isSick = false;
  private isDrained = false;
  /** How many moves had been made when the member was last found ready. */
  private readyAfter: number | undefined;

  /** The last of `groups` is the one that it ends in. */
  constructor(
    private readonly resource: Resource,
    private readonly rollout: Rollout,
    private readonly groups: readonly Group[],
    private readonly task: Task,
  ) {}

  /** For an update. A member that moves to another group needs room in both. */
  static of(resource: Resource, planned: Attributes, have: Attributes, task: Task): Turn | undefined {
    const { rollout } = resource;
    const groups = groupsOfUpdate(resource, planned, have, task.defaults);
    return rollout && groups.length > 0 ? new Turn(resource, rollout, groups, task) : undefined;
  }

  get isHeld(): boolean {
    return this.member !== undefined;
  }

  /** Whether two members of one of its groups can never be down together. */
  excludes(other: Turn): boolean {
    return this.groups.some(({ key, budget }) => budget < 2 && other.groups.some((group) => group.key === key));
  }

  /** It had been stopped on purpose, so the group does not miss it. */
  get wasOff(): boolean {
    return this.member?.outage?.isDeliberate === true;
  }

  /** Whether it had to wait or to drain, so that the object must be read again before `steps` are taken. */
  async precedes(now: Reading, steps: readonly Step[], isStranded = false): Promise<boolean> {
    // What an earlier run left half done is watched to its end, although it takes nothing down.
    const resumes = steps.some(({ power, ofSwap }) => ofSwap === "forward" || (isStranded && power === "up"));
    const disrupts = steps.some(({ level }) => level !== "live");
    if (!this.member && (disrupts || resumes)) {
      await this.task.offTheClock(() => this.take(now, disrupts));
      return true;
    }
    const [next] = steps;
    return next !== undefined && next.level !== "live" && !next.isAfterStart && (await this.drain());
  }

  /** Throws unless the member becomes ready in time, and stays so. Says whether it had to look. */
  async awaitReady(have: Attributes, moves: readonly Move[]): Promise<boolean> {
    const { member, task } = this;
    const queue = this.queues.find(({ group }) => group === this.groups.at(-1));
    const felt = moves.filter(({ step }) => !step.isAfterStart);
    if (!member || !queue || this.readyAfter === felt.length) return false;
    const wasRestarted = felt.some(({ step, result }) => step.power === "pause" && result === "done");
    task.runtime.progress?.("Waiting until it is ready");
    await task.offTheClock(() => this.watch(queue, have, wasRestarted ? member.startedAt : undefined));
    this.readyAfter = felt.length;
    return true;
  }

  leave(ending: Ending): void {
    for (const queue of this.queues.splice(0)) queue.leave(ending);
  }

  /** After a failure, nobody knows that the next member would fare better. Returns sentences for the error. */
  fail(cause: unknown, moves: readonly Move[]): string[] {
    const { member, isDrained } = this;
    const halts = member !== undefined && this.queues.length > 0 && (moves.length > 0 || isDrained);
    const problem = messageOf(cause);
    const reason = member && (problem.startsWith(member.title) ? problem : `${member.title} failed: ${problem}`);
    for (const queue of this.queues.splice(0)) queue.leave("untouched", halts ? reason : undefined);
    const wasStopped = moves.some(({ step, result }) => step.power && result !== "refused");
    return [
      ...(halts ? this.groups.map(({ title }) => `The rollout of ${title} has halted here.`) : []),
      ...(isDrained && !wasStopped ? ["Its drain_command has run, and it was not restarted afterwards."] : []),
    ];
  }

  private async take({ live, have }: Reading, disrupts: boolean): Promise<void> {
    const { resource, rollout, task } = this;
    const { ledger, activity } = task.runtime;
    const member = await rollout.memberOf(live, task);
    // In one order for all, or two members that change places could each hold what the other waits for.
    const groups = this.groups.toSorted((a, b) => a.key.localeCompare(b.key));
    this.queues = groups.map((group) => {
      return new Queue(group, Survey.of(rollout, group, ledger), member, task);
    });
    for (const queue of this.queues) {
      if (!disrupts) queue.begin();
      else {
        await queue.survey.checks.verify(member, task);
        this.isSick = (await activity.whileQueued(holderOf(resource, have), () => queue.enter())) || this.isSick;
      }
    }
    this.member = member;
    if (!ledger.isCutOff) return;
    const detail =
      "Steady cannot write to its folder steady-runs. Members under another provider configuration may go down at the same time.";
    task.warn(warning("The rollout's turns are not shared with other provider configurations", detail));
  }

  private async drain(): Promise<boolean> {
    const { member, task } = this;
    const checks = this.queues[0]?.survey.checks;
    if (!member || member.outage || this.isDrained || !checks?.drain) return false;
    this.isDrained = true;
    const problem = await task.offTheClock(async () => checks.drain?.(member, task));
    if (problem && !this.isSick) throw new Failure("refused", problem);
    if (problem)
      task.warn(warning(`${member.title} was not drained`, `It was not ready, so Steady went on. ${problem}`));
    return true;
  }

  /** `oldStart` is the start that a restart has ended. */
  private async watch(queue: Queue, have: Attributes, oldStart: number | undefined): Promise<void> {
    const { task } = this;
    const { settle, readyTimeout } = queue.group;
    const [began, settleMs] = [Date.now(), parseDuration(settle) ?? 0];
    for (let ready: { since: number; startedAt: number } | undefined; ; ) {
      const seen = await this.examine(queue, have, began, oldStart);
      const now = Date.now();
      if ("reason" in seen) ready = undefined;
      else if (ready?.startedAt !== seen.startedAt) ready = { since: now, startedAt: seen.startedAt };
      if (ready && now - ready.since >= settleMs) return;
      if ((ready?.since ?? now) - began > (parseDuration(readyTimeout) ?? 0)) {
        const reason = "reason" in seen ? seen.reason : `It did not stay ready for ${settle}.`;
        throw new Failure("failed", notReady(describe(this.resource, have), readyTimeout, reason));
      }
      await task.sleep(ready ? Math.min(pauseAfter(settleMs), ready.since + settleMs - now) : pauseAfter(now - began));
    }
  }

  private async examine(queue: Queue, have: Attributes, since: number, oldStart?: number): Promise<Member | Problem> {
    const { resource, rollout, task } = this;
    try {
      const answer = await task.get(resource.address(have));
      if (answer.status !== "found") return { reason: answer.message };
      const member = await rollout.memberOf(answer.body, task);
      if (member.outage) return member.outage;
      if (member.startedAt === oldStart) return { reason: "No read shows its start." };
      const [problem] = await queue.survey.checks.problemsOf([{ member, since }], task);
      return problem ?? member;
    } catch (cause) {
      // Trouble with the API says nothing about the member, and may pass in time.
      if (!failedAs(cause, "lost")) throw cause;
      return { reason: messageOf(cause) };
    }
  }
}
