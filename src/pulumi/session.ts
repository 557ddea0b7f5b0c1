import { setMaxListeners } from "node:events";
import { join } from "node:path";
import type { Declaration } from "../core/declare/resource.ts";
import { type Diagnostic, InputError } from "../core/diagnostic.ts";
import type { Connection, Journal, Runtime } from "../core/run/ports.ts";
import { type Attributes, filterKeys, type JsonObject } from "../core/value.ts";
import { pulumiHome } from "./install.ts";
import { type Catalogue, membersOf, parseUrn } from "./names.ts";
import { PendingNames } from "./naming.ts";
import { Secrets } from "./secrets.ts";
import { type Reword, rewording, showDiagnostic } from "./wording.ts";

/** How a session reaches the world outside. */
export interface Backend {
  connect(
    config: Attributes,
    options: {
      env: NodeJS.ProcessEnv;
      workspace: string;
      userAgent: string;
      log(line: string): void;
      runsFolder?: string;
    },
  ): Connection & { diagnostics: Diagnostic[] };
  openJournal(env: NodeJS.ProcessEnv, workspace: string): Journal;
  version: string;
}

/** The engine's log service. A status replaces the last one on its resource's line. It never rejects. */
export type EngineLog = (level: "debug" | "status" | "info" | "warning", urn: string, text: string) => Promise<void>;

/** An error for the user, as it is to be shown. With `partial`, the engine stores that too. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly partial?: { id: string; outputs: JsonObject; inputs: JsonObject },
  ) {
    super(message);
  }
}

/** How one request speaks to the user: in Pulumi's names, and without its secrets. */
export interface Reporter {
  secrets: Secrets;
  show(diagnostic: Diagnostic): string;
  /** Logs the warnings, and throws a `Refusal` if there are errors. */
  report(diagnostics: readonly Diagnostic[], partial?: Refusal["partial"]): Promise<void>;
  inform(text: string): Promise<void>;
}

/** What lasts from one call to the next: the provider's configuration, and whether the user has cancelled. */
export class Session {
  readonly pendingNames: PendingNames;
  private readonly env: NodeJS.ProcessEnv;
  private readonly cancellation = new AbortController();
  private readonly journals = new Map<string, Journal>();
  private readonly wordings = new Map<Declaration, Reword>();
  private readonly warned = new Set<string>();
  private connection?: Omit<Connection, "journal">;
  private settings: JsonObject = {};

  constructor(
    readonly catalogue: Catalogue,
    readonly backend: Backend,
    env: NodeJS.ProcessEnv,
    private readonly log: EngineLog,
  ) {
    // Not in the project's folder: a program run through the Automation API has a new one each time.
    const folder = env.STEADY_JOURNAL_DIR || join(pulumiHome(env), "steady");
    this.env = { ...env, STEADY_JOURNAL_DIR: folder };
    this.pendingNames = new PendingNames(join(folder, "names"));
    setMaxListeners(0, this.cancellation.signal);
  }

  configure(config: Attributes, settings: JsonObject): Diagnostic[] {
    const { backend, env } = this;
    const {
      diagnostics,
      journal: _,
      defaults,
      ...connection
    } = backend.connect(config, {
      env,
      workspace: "",
      runsFolder: join(pulumiHome(env), "steady-runs"),
      userAgent: `steady-gcp/${backend.version} Pulumi`,
      log: (line) => void this.log("debug", "", line),
    });
    this.connection = { ...connection, defaults: { ...defaults, engine: "pulumi" } };
    // A credential never reaches an output, but a default that was given as a secret does.
    const members = membersOf(this.catalogue.provider.fields);
    this.settings = filterKeys(settings, (property) => !members.get(property)?.field.sensitive);
    return diagnostics;
  }

  /** One for each stack, which only a URN names. */
  journal(urn: string): Journal {
    const { stack } = parseUrn(urn);
    const journal = this.journals.get(stack) ?? this.backend.openJournal(this.env, stack);
    this.journals.set(stack, journal);
    return journal;
  }

  runtime(urn: string, { secrets }: Reporter): Runtime {
    if (!this.connection) {
      throw new InputError("The provider is not configured", "The engine asked for work before it sent the config.");
    }
    const { type, name } = parseUrn(urn);
    return {
      ...this.connection,
      journal: this.journal(urn),
      signal: this.cancellation.signal,
      log: (line) => void this.log("debug", urn, secrets.redact(line)),
      progress: (status) => void this.log("status", urn, secrets.redact(status)),
      importHint: (_, id) =>
        `  pulumi import ${[type, name, id].map(shellWord).join(" ")}\n\n` +
        `Or give the resource the option { import: ${JSON.stringify(id)} }.`,
    };
  }

  /** Outputs are secret where `inputs` are. The secrets of `earlier` properties stay secret wherever they turn up. */
  reporter(declaration: Declaration, urn: string, inputs: JsonObject[], earlier: JsonObject[] = []): Reporter {
    const reword = this.wordings.get(declaration) ?? rewording(declaration.fields, this.catalogue.provider.fields);
    this.wordings.set(declaration, reword);
    const secrets = new Secrets(inputs, [...earlier, this.settings]);
    const show = (diagnostic: Diagnostic) => reword(secrets.redact(showDiagnostic(diagnostic)));
    return {
      secrets,
      show,
      inform: (text) => this.log("info", urn, reword(secrets.redact(text))),
      report: async (diagnostics, partial) => {
        const texts = (wanted: Diagnostic["severity"]) =>
          diagnostics.filter(({ severity }) => severity === wanted).map(show);
        for (const text of texts("warning")) {
          // One run plans a resource several times.
          if (this.warned.has(urn + text)) continue;
          this.warned.add(urn + text);
          await this.log("warning", urn, text);
        }
        if (texts("error").length > 0) throw new Refusal(texts("error").join("\n\n"), partial);
      },
    };
  }

  cancel(): void {
    this.cancellation.abort();
  }
}

const shellWord = (word: string) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
