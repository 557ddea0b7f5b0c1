// Each provider configuration is a process of its own. Those that one engine process has started share their notes
// and their turns through files of JSON lines, which mean nothing once that engine has ended.
import { createHash } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Board, Bulletin } from "../core/relations/notes.ts";
import type { Entry, SharedLog } from "../core/rollout/ledger.ts";
import { attempt } from "./journal.ts";
import { isRunning } from "./processes.ts";
import { VERSION } from "./version.ts";

const STALE_MS = 24 * 3_600_000;

/** In a container every run has the same process id, so Linux's start time of the process is part of its name. */
function nameOf(pid: number): string {
  const fields = attempt(() =>
    readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" "),
  );
  return `${pid}-${fields?.[19] ?? 0}`;
}

/** A line of the file, with the process that wrote it and the time. */
interface Line<T> {
  from: number;
  at: number;
  body: T;
}

export function openLines<T>(folder: string, topic: string) {
  // Other releases of Steady may run under the same engine, and each reads only its own.
  const file = join(folder, `${nameOf(process.ppid)}.${VERSION}.${topic}.jsonl`);
  let offset = 0;
  let isSwept = false;
  const sweep = () => {
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) {
      if (Date.now() - statSync(join(folder, name)).mtimeMs > STALE_MS) rmSync(join(folder, name), { force: true });
    }
  };
  const readOn = (size: number): Line<T>[] => {
    const bytes = Buffer.alloc(size - offset);
    const descriptor = openSync(file, "r");
    try {
      readSync(descriptor, bytes, 0, bytes.length, offset);
    } finally {
      closeSync(descriptor);
    }
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    offset += whole.length;
    const lines = whole.toString().split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  };
  return {
    append(body: T): boolean {
      if (!isSwept) attempt(sweep);
      isSwept = true;
      const line: Line<T> = { from: process.pid, at: Date.now(), body };
      const write = () => {
        appendFileSync(file, `${JSON.stringify(line)}\n`, { mode: 0o600 });
        return true;
      };
      return attempt(write) ?? false;
    },
    news(): Line<T>[] {
      const size = attempt(() => statSync(file, { throwIfNoEntry: false })?.size) ?? 0;
      return (size > offset && attempt(() => readOn(size))) || [];
    },
  };
}

/** One engine process may plan and apply several times, each time with new provider processes. */
const isOfEarlierWalk = ({ from, at }: Line<unknown>) => at < performance.timeOrigin && !isRunning(from);

/** If the folder cannot be used, each process keeps its notes to itself. */
export function openBoard(folder: string): Board {
  const lines = openLines<Bulletin>(folder, "notes");
  const fileOf = (key: string) => join(folder, `${createHash("sha256").update(key).digest("hex")}.${VERSION}.json`);
  // A destroy begins with an ordinary plan, in which every group stays.
  const counts = (line: Line<Bulletin>) =>
    line.from !== process.pid && !(("keeps" in line.body || "discards" in line.body) && isOfEarlierWalk(line));
  // A plan asks many times over, and no new call of the engine comes in between. After a post the file is read again
  // all the same, so that of two processes that post at once, at least one sees the other.
  let isCurrent = false;
  const outdate = () => {
    isCurrent = false;
  };
  return {
    post(bulletin) {
      lines.append(bulletin);
      outdate();
    },
    news() {
      if (isCurrent) return [];
      isCurrent = true;
      process.nextTick(outdate);
      return lines.news().flatMap((line) => (counts(line) ? [line.body] : []));
    },
    keep(key, value) {
      attempt(() => mkdirSync(folder, { recursive: true }));
      attempt(() => writeFileSync(fileOf(key), JSON.stringify(value), { mode: 0o600 }));
    },
    take(key) {
      const value = attempt(() => JSON.parse(readFileSync(fileOf(key), "utf8")));
      attempt(() => rmSync(fileOf(key), { force: true }));
      return value;
    },
  };
}

export function openTurnLog(folder: string): SharedLog {
  const lines = openLines<Entry>(folder, "turns");
  const postOf = ({ from, body }: Line<Entry>) => ({
    entry: body,
    isAlive: () => from === process.pid || isRunning(from),
  });
  return {
    post: lines.append,
    news: () => lines.news().flatMap((line) => (isOfEarlierWalk(line) ? [] : [postOf(line)])),
  };
}
