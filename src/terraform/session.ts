import { setMaxListeners } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Diagnostic, InputError } from "../core/diagnostic.ts";
import type { Journal, Runtime } from "../core/run/ports.ts";
import type { Attributes } from "../core/value.ts";
import type { Log } from "./log.ts";

/** How a session reaches the world outside. */
export interface Backend {
  connect(
    config: Attributes,
    options: {
      env: NodeJS.ProcessEnv;
      workspace: string;
      userAgent: string;
      log(line: string): void;
      sharedConfig?: boolean;
    },
  ): Pick<Runtime, "cloud" | "journal" | "defaults"> & { diagnostics: Diagnostic[] };
  openJournal(env: NodeJS.ProcessEnv, workspace: string): Journal;
  version: string;
}

/** What lasts from one call to the next: the provider's configuration, and whether the user has cancelled. */
export class Session {
  private readonly cancellation = new AbortController();
  private configured?: Runtime;
  private earlyJournal?: Journal;

  constructor(
    private readonly backend: Backend,
    private readonly env: NodeJS.ProcessEnv,
    private readonly log: Log,
  ) {
    // Each call under way listens, and -parallelism has no upper limit.
    setMaxListeners(0, this.cancellation.signal);
  }

  configure(config: Attributes, cliVersion: string): Diagnostic[] {
    const { backend, env } = this;
    const log = (line: string) => this.log("debug", line);
    const userAgent = `steady-gcp/${backend.version} Terraform/${cliVersion.replace(/[^\w.+-]/g, "") || "unknown"}`;
    const { diagnostics, ...connection } = backend.connect(config, {
      env,
      workspace: workspaceOf(env),
      userAgent,
      log,
    });
    const progress = (status: string) => this.log("info", status);
    this.configured = { ...connection, signal: this.cancellation.signal, log, progress, importHint };
    return diagnostics;
  }

  get runtime(): Runtime {
    if (this.configured) return this.configured;
    throw new InputError("The provider is not configured", "The CLI asked for work before it sent the provider block.");
  }

  /** The CLI may show stored state before it configures us. */
  get journal(): Journal {
    if (this.configured) return this.configured.journal;
    this.earlyJournal ??= this.backend.openJournal(this.env, workspaceOf(this.env));
    return this.earlyJournal;
  }

  get signal(): AbortSignal {
    return this.cancellation.signal;
  }

  cancel(): void {
    this.cancellation.abort();
  }
}

/** The protocol does not name the workspace, so we look where the CLI does. */
export function workspaceOf(env: NodeJS.ProcessEnv): string {
  if (env.TF_WORKSPACE) return env.TF_WORKSPACE;
  try {
    return readFileSync(join(env.TF_DATA_DIR || ".terraform", "environment"), "utf8").trim() || "default";
  } catch {
    return "default";
  }
}

/** The protocol does not give the resource's name in the config either. The indent stops the CLI from wrapping lines. */
function importHint(type: string, id: string): string {
  const quoted = JSON.stringify(id).replace(/([$%])\{/g, "$1$1{");
  return ["  import {", `    to = ${type}.<name>`, `    id = ${quoted}`, "  }"].join("\n");
}
