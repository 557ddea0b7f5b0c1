import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import { describe, type Resource } from "../core/declare/resource.ts";
import { type Diagnostic, hasErrors, InputError } from "../core/diagnostic.ts";
import type { Connection, Journal, Runtime } from "../core/run/ports.ts";
import { type Attributes, asText } from "../core/value.ts";
import { dataFolderOf, workspaceOf } from "./folder.ts";
import type { Identified } from "./identity.ts";
import { declaresIdentity } from "./late-identity.ts";
import { configDeletesFirst, configHasTriggers } from "./lifecycles.ts";
import type { Log } from "./log.ts";

type Connected = Connection & { diagnostics: Diagnostic[] };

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
      runsFolder?: string;
      hasTriggers?(): boolean;
      deletesFirst?(type: string): boolean;
    },
  ): Connected | Promise<Connected>;
  openJournal(env: NodeJS.ProcessEnv, workspace: string): Journal;
  version: string;
}

/** What lasts from one call to the next: the provider's configuration, and whether the user has cancelled. */
export class Session {
  private readonly cancellation = new AbortController();
  private configured?: Runtime;
  private readonly undelivered: Diagnostic[] = [];
  private earlyJournal?: Journal;
  private readonly validated = new Map<string, Attributes>();

  constructor(
    private readonly backend: Backend,
    private readonly env: NodeJS.ProcessEnv,
    private readonly log: Log,
  ) {
    // Each call under way listens, and -parallelism has no upper limit.
    setMaxListeners(0, this.cancellation.signal);
  }

  async configure(config: Attributes, cliVersion: string): Promise<Diagnostic[]> {
    const { backend, env } = this;
    const log = (line: string) => this.log("debug", line);
    const userAgent = `steady-gcp/${backend.version} Terraform/${cliVersion.replace(/[^\w.+-]/g, "") || "unknown"}`;
    const { diagnostics, ...connection } = await backend.connect(config, {
      env,
      workspace: workspaceOf(env),
      userAgent,
      log,
      runsFolder: resolve(dataFolderOf(env), "steady-runs"),
      hasTriggers: () => configHasTriggers(dataFolderOf(env)),
      deletesFirst: (type) => configDeletesFirst(dataFolderOf(env), type),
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

  declaresIdentity(resource: Identified): boolean {
    return declaresIdentity(resource, this.env);
  }

  /** The CLI validates a config just before it plans it, and only that call shows it without `ignore_changes`. */
  noteValidated(resource: Resource, config: Attributes): void {
    if (this.configured) this.validated.set(keyOf(resource, config), config);
  }

  takeValidated(resource: Resource, config: Attributes): Attributes | undefined {
    const key = keyOf(resource, config);
    const written = this.validated.get(key);
    this.validated.delete(key);
    return written;
  }

  /**
   * The CLI drops the warnings of a replacement's second plan call, and only that call shows `-replace` or a trigger.
   * They go out with the next plan reply instead, if there is one.
   */
  passOn(diagnostics: Diagnostic[], isSecondCall: boolean): Diagnostic[] {
    if (!isSecondCall) return [...this.undelivered.splice(0), ...diagnostics];
    if (hasErrors(diagnostics)) return diagnostics;
    this.undelivered.push(...diagnostics.map(({ path: _, ...rest }) => rest));
    return [];
  }

  get signal(): AbortSignal {
    return this.cancellation.signal;
  }

  cancel(): void {
    this.cancellation.abort();
  }
}

const keyOf = (resource: Resource, config: Attributes) => `${asText(config.project)} ${describe(resource, config)}`;

/** The protocol does not give the resource's name in the config either. The indent stops the CLI from wrapping lines. */
function importHint(type: string, id: string): string {
  const quoted = JSON.stringify(id).replace(/([$%])\{/g, "$1$1{");
  return ["  import {", `    to = ${type}.<name>`, `    id = ${quoted}`, "  }"].join("\n");
}
