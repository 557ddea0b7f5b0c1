import { spawn } from "node:child_process";

export interface Exit {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
  /** Both streams, as they arrived. */
  output: string;
}

export interface Running {
  pid: number;
  done: Promise<Exit>;
  /** Resolves when the output matches. Rejects if the process ends first. */
  waitFor(pattern: RegExp): Promise<RegExpExecArray>;
  /** Signals the command alone. */
  signal(name: NodeJS.Signals): void;
  /** Signals the command and its children, as a terminal does on Ctrl-C. */
  signalGroup(name: NodeJS.Signals): void;
}

/** Starts a command in a process group of its own. It sees no variable but those in `env`. */
export function start(
  command: string,
  args: string[],
  options: { cwd?: string; env: Record<string, string> },
): Running {
  const child = spawn(command, args, { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const seen = { stdout: "", stderr: "", output: "" };
  const watchers = new Set<() => void>();
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      seen[stream] += text;
      seen.output += text;
      for (const watcher of watchers) watcher();
    });
  }
  const done = new Promise<Exit>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...seen }));
  });
  return {
    pid: child.pid as number,
    done,
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => {
          const match = pattern.exec(seen.output);
          if (match) resolve(match);
        };
        watchers.add(look);
        look();
        done.then(() => reject(new Error(`${command} ended without printing ${pattern}:\n${seen.output}`)), reject);
      }),
    signal: (name) => void child.kill(name),
    signalGroup(name) {
      try {
        if (child.pid) process.kill(-child.pid, name);
      } catch (cause) {
        if ((cause as NodeJS.ErrnoException).code !== "ESRCH") throw cause;
      }
    },
  };
}
