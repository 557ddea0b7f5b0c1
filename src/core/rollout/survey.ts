// Which members of a group are unavailable. The cloud is asked, so the answer holds across runs and machines.
import type { Checks, Group, Member, Problem, Rollout } from "../declare/rollout.ts";
import { parseDuration } from "../declare/scalars.ts";
import type { Neighbour } from "../relations/relation.ts";
import type { Task } from "../run/task.ts";
import type { GroupLedger, Ledger } from "./ledger.ts";

export type Unavailable = Neighbour & Problem;

export interface Finding {
  unavailable: Unavailable[];
  /** When the look began and ended, in ms, and the ledger's version at its start. */
  began: number;
  ended: number;
  version: number;
}

/** What has been seen of one run of a member. */
interface History {
  run: string;
  hasFailed: boolean;
  readySince?: number;
}

const surveys = new WeakMap<Ledger, Map<string, Survey>>();

export class Survey {
  readonly checks: Checks;
  last: Finding | undefined;
  private readonly histories = new Map<string, History>();
  private running: Promise<unknown> = Promise.resolve();
  private next: Promise<Finding> | undefined;

  private constructor(
    private readonly rollout: Rollout,
    private readonly group: Group,
    private readonly ledger: Ledger,
  ) {
    this.checks = rollout.checksOf(group);
  }

  /** The members that wait under the same rules share one. */
  static of(rollout: Rollout, group: Group, ledger: Ledger): Survey {
    const known = surveys.get(ledger) ?? new Map<string, Survey>();
    const key = JSON.stringify(group);
    const survey = known.get(key) ?? new Survey(rollout, group, ledger);
    surveys.set(ledger, known.set(key, survey));
    return survey;
  }

  /** A look that begins after this call. Those who ask while one is under way share the next. */
  look(task: Task): Promise<Finding> {
    if (this.next) return this.next;
    this.next = this.running.then(async () => {
      this.next = undefined;
      this.last = await this.find(task);
      return this.last;
    });
    this.running = this.next.catch(() => {});
    return this.next;
  }

  private async find(task: Task): Promise<Finding> {
    const { rollout, group, ledger } = this;
    const book = ledger.of(group.key);
    const [began, version] = [Date.now(), book.version];
    const changing = new Set(book.at("begun").map(({ id }) => id));
    const listed = await Promise.all((await rollout.list(group, task)).map((live) => rollout.memberOf(live, task)));
    for (const { id } of listed) if (book.versionOf(id) <= version) book.created.delete(id);

    // The ledger speaks for a member whose turn overlaps this look.
    const isAtRest = ({ id }: Neighbour) => !changing.has(id) && book.versionOf(id) <= version;
    const members = listed.filter((member) => isAtRest(member) && !book.absent.has(member.id));
    const up = members.filter(({ outage }) => !outage);
    const examinees = up.map((member) => ({ member, since: isProven(member, book) ? 0 : member.startedAt }));
    const problems = await this.checks.problemsOf(examinees, task);

    ledger.of(group.key);
    const unavailable = [
      ...members.filter(isAtRest).flatMap((member) => named(member, outageOf(member, book))),
      ...up.flatMap((member, index) =>
        isAtRest(member) ? named(member, this.settling(member, problems[index], book)) : [],
      ),
      ...[...book.absent.values()].flatMap((one) => named(one, { reason: "Its replacement has not been created." })),
      ...[...book.created.values()].flatMap((one) => named(one, { reason: "It is new.", isUnproven: true })),
    ];
    return { unavailable, began, ended: Date.now(), version };
  }

  /** A member that has only just started or recovered must stay ready for a while, as one of ours would. */
  private settling(member: Member, problem: Problem | undefined, book: GroupLedger): Problem | undefined {
    const [now, settleMs] = [Date.now(), parseDuration(this.group.settle) ?? 0];
    const run = `${book.versionOf(member.id)} ${member.startedAt}`;
    const known = this.histories.get(member.id);
    const history = known?.run === run ? known : { run, hasFailed: false };
    this.histories.set(member.id, history);
    history.hasFailed ||= problem !== undefined;
    history.readySince = problem ? undefined : (history.readySince ?? now);
    if (history.readySince === undefined) return problem;
    const isOld = !history.hasFailed && (isProven(member, book) || now - member.startedAt >= settleMs);
    if (isOld || now - history.readySince >= settleMs) return undefined;
    return { reason: `It has not yet stayed ready for ${this.group.settle}.`, isUnproven: true };
  }
}

/** This run has seen it ready after its turn. */
const isProven = ({ id }: Member, book: GroupLedger) => book.endings.get(id) === "ready";

const outageOf = ({ id, outage }: Member, book: GroupLedger): Problem | undefined =>
  outage && !outage.isDeliberate && book.endings.get(id) !== "off" ? { reason: outage.reason } : undefined;

const named = ({ id, title }: Neighbour, problem: Problem | undefined): Unavailable[] =>
  problem ? [{ id, title, ...problem }] : [];
