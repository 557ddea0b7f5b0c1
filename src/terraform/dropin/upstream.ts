// The real provider, started when a call first needs it. A run that has only Steady's types never pays for it.
import { InputError } from "../../core/diagnostic.ts";
import { isReadOnly, WHY_READ_ONLY } from "../../provider/read-only.ts";
import type { MethodName, Reply, Request } from "../handlers.ts";
import { ERROR } from "../paths.ts";
import { METHODS } from "../wire/layout.ts";
import { decodeMessage, encodeMessage, type Message } from "../wire/protobuf.ts";
import { pathOf } from "../wire/service.ts";
import { type Child, Gone } from "./child.ts";

type SetUp = "PrepareProviderConfig" | "Configure";

export const isError = ({ severity }: Message<"Diagnostic">) => severity === ERROR;

const WRITING = ["ApplyResourceChange", "InvokeAction"].map(pathOf);

const AFTER_APPLY =
  "It may have carried out part of this change, or made an object that the state now lacks. Plan again, and import " +
  "the object if it exists.";

export class Upstream {
  /** The calls about the provider block that it has yet to get. */
  private readonly owed: [SetUp, Uint8Array][] = [];
  private caughtUp: Promise<void> = Promise.resolve();
  private stopped = false;
  /** Whether it has been asked to delete a served or guarded object, which may have changed one of Steady's. */
  hasDeleted = false;
  /** What it said of the provider block, for the next reply to carry. */
  readonly warnings: Message<"Diagnostic">[] = [];

  /** `label` names it in messages: "hashicorp/google 7.33.0". `child` is one that has been started already. */
  constructor(
    readonly label: string,
    private readonly launch: () => Child,
    private readonly env: NodeJS.ProcessEnv,
    private child?: Child,
  ) {}

  /** Keeps a call about the provider block until there is work that depends on it. */
  owe<M extends SetUp>(method: M, request: Request<M>): void {
    this.owed.push([method, encodeMessage<(typeof METHODS)[M][0]>(METHODS[method][0], request)]);
  }

  /** The fields that our layout lacks travel along, in both directions. */
  async call<M extends MethodName>(method: M, request: Request<M>): Promise<Reply<M>> {
    const requestType: (typeof METHODS)[M][0] = METHODS[method][0];
    const replyType: (typeof METHODS)[M][1] = METHODS[method][1];
    return decodeMessage(replyType, await this.pass(method, encodeMessage(requestType, request)), true);
  }

  async pass(method: MethodName, request: Uint8Array): Promise<Uint8Array> {
    this.refuseIfReadOnly(pathOf(method));
    const child = await this.ready();
    const applies = method === "ApplyResourceChange";
    // Stop may have come while it was starting.
    if (applies && this.stopped) throw new InputError("Cancelled", "The change was not begun.");
    return this.explained(child.call(pathOf(method), request), applies ? AFTER_APPLY : undefined);
  }

  async stream(path: string, request: Uint8Array, receive: (reply: Uint8Array) => void, signal: AbortSignal) {
    this.refuseIfReadOnly(path);
    await this.explained((await this.ready()).stream(path, request, receive, signal));
  }

  /** Gives the error that it reports, if any. One that has gone has nothing to stop. */
  async stop(): Promise<Reply<"Stop">> {
    this.stopped = true;
    const reply = await this.child?.call(pathOf("Stop"), new Uint8Array()).catch(() => undefined);
    return reply ? decodeMessage("StopReply", reply) : {};
  }

  async close(): Promise<void> {
    await this.child?.close();
  }

  /** Its requests do not pass through our HTTP client, so the calls that ask it to write end here. */
  private refuseIfReadOnly(path: string): void {
    if (!WRITING.includes(path) || !isReadOnly(this.env)) return;
    throw new InputError("This run is read-only", `${WHY_READ_ONLY} The change was not passed to ${this.label}.`);
  }

  private async ready(): Promise<Child> {
    this.child ??= this.launch();
    const { child } = this;
    for (const [method, request] of this.owed.splice(0)) {
      this.caughtUp = this.caughtUp.then(() => this.setUp(child, method, request));
    }
    await this.caughtUp;
    return child;
  }

  private async setUp(child: Child, method: SetUp, request: Uint8Array): Promise<void> {
    const reply = await this.explained(child.call(pathOf(method), request));
    const { diagnostics = [] } = decodeMessage(METHODS[method][1], reply);
    // The CLI will show them at some resource.
    const about = `${this.label} says this of the provider block.`;
    const errors = diagnostics.filter(isError).flatMap(({ summary, detail }) => [summary, detail]);
    const [summary, ...rest] = errors.filter(Boolean);
    if (errors.length > 0) throw new InputError(summary ?? "Invalid provider block", [...rest, about].join("\n\n"));
    for (const { severity, summary, detail = "" } of diagnostics) {
      this.warnings.push({ severity, summary, detail: `${detail}\n\n${about}`.trim() });
    }
  }

  private async explained<T>(work: Promise<T>, advice = "Run the command again with TF_LOG=debug to see its log.") {
    try {
      return await work;
    } catch (cause) {
      if (!(cause instanceof Gone)) throw cause;
      const detail = `Steady forwards this call to ${this.label}, which ${cause.message}. ${advice}`;
      throw new InputError(`${this.label} did not answer`, detail);
    }
  }
}
