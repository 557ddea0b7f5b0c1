// Each provider configuration is a process of its own. Those that one engine process has started share their notes
// through a file of JSON lines, which means nothing once that engine has ended.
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
} from "node:fs";
import { join } from "node:path";
import type { Board, Bulletin } from "../core/relations/notes.ts";
import { attempt } from "./journal.ts";
import { VERSION } from "./version.ts";

/** Other releases of Steady may run under the same engine, and each reads only its own. */
const fileOf = (engine: string) => `${engine}.${VERSION}.jsonl`;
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

/** If the folder cannot be used, each process keeps its notes to itself. */
export function openBoard(folder: string): Board {
  const file = join(folder, fileOf(nameOf(process.ppid)));
  let offset = 0;
  let isSwept = false;
  const sweep = () => {
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) {
      if (Date.now() - statSync(join(folder, name)).mtimeMs > STALE_MS) rmSync(join(folder, name), { force: true });
    }
  };
  const readOn = (size: number): Bulletin[] => {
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
    const posts = lines.map((line): { from: number; bulletin: Bulletin } => JSON.parse(line));
    return posts.flatMap(({ from, bulletin }) => (from === process.pid ? [] : [bulletin]));
  };
  return {
    post(bulletin) {
      if (!isSwept) attempt(sweep);
      isSwept = true;
      attempt(() => appendFileSync(file, `${JSON.stringify({ from: process.pid, bulletin })}\n`, { mode: 0o600 }));
    },
    news() {
      const size = attempt(() => statSync(file, { throwIfNoEntry: false })?.size) ?? 0;
      return (size > offset && attempt(() => readOn(size))) || [];
    },
  };
}
