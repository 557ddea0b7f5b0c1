// Decides, call by call, whether Steady or the upstream has an object of one of Steady's types.

import { describe } from "../../core/declare/resource.ts";
import { InputError, messageOf, warning } from "../../core/diagnostic.ts";
import { type Attributes, at, isUnknown, showPath } from "../../core/value.ts";
import { differs, holdsOnlyZeros, toCore } from "../../provider/plan-values.ts";
import type { Reply, Request } from "../handlers.ts";
import { movedIdentity } from "../identity.ts";
import { encodeDiagnostics } from "../paths.ts";
import { asOwnType, checkMove, takesOver } from "../stored.ts";
import type { Message } from "../wire/protobuf.ts";
import { afterTheirChange, type Custody, decodeCustody, encodeCustody, isOurs, theirBytes } from "./custody.ts";
import { argumentsIn, type Extra, extrasIn, hasExtras } from "./fit.ts";
import { open } from "./packed.ts";
import type { ResourceHandlers } from "./resource-handlers.ts";
import { narrowed, type Own, widened } from "./serve-own.ts";
import { isError } from "./upstream.ts";

export interface Circumstances {
  /** "hashicorp/google 7.33.0". */
  upstream: string;
  /** Whether every object goes to the upstream, whatever it sets. */
  forwardsAll(): boolean;
}

type Diagnosed = { diagnostics?: Message<"Diagnostic">[] };
const failed = ({ diagnostics = [] }: Diagnosed) => diagnostics.some(isError);
const namesOf = (extras: Extra[]) => [...new Set(extras.map(({ path }) => showPath(path)))];

function warned<T extends Diagnosed>(reply: T, summary: string, detail: string): T {
  return {
    ...reply,
    diagnostics: [...encodeDiagnostics({}, [warning(summary, detail)]), ...(reply.diagnostics ?? [])],
  };
}

export class Router implements ResourceHandlers {
  private readonly hasExtras: boolean;

  constructor(
    private readonly own: Own,
    private readonly forward: ResourceHandlers,
    private readonly circumstances: Circumstances,
  ) {
    this.hasExtras = hasExtras(own.fit);
  }

  async ValidateResourceTypeConfig(request: Request<"ValidateResourceTypeConfig">) {
    const validateThere = () => this.forward.ValidateResourceTypeConfig(request);
    const extras = this.argumentsOf(request);
    if (this.circumstances.forwardsAll() || extras.some(({ value }) => !isUnknown(value))) return validateThere();
    // Every variable is unknown at first, and most prove null. One that does not may stand in for what we require.
    const reply = await this.own.validate(request);
    return extras.length > 0 && failed(reply) ? validateThere() : reply;
  }

  async UpgradeResourceState(request: Request<"UpgradeResourceState">) {
    const ours = this.circumstances.forwardsAll() ? undefined : await this.own.upgrade(request);
    return ours ?? this.forward.UpgradeResourceState(request);
  }

  async MoveResourceState(request: Request<"MoveResourceState">): Promise<Reply<"MoveResourceState">> {
    const { sourceProvider = "", sourceType = "", targetType: typeName } = request;
    if (!takesOver(this.own.resource, sourceType)) return this.forward.MoveResourceState(request);
    checkMove(this.own.resource, sourceProvider, sourceType);
    const { state, diagnostics } = await this.UpgradeResourceState({
      typeName,
      ...asOwnType(this.own.resource, request),
    });
    const identity = this.own.makesIdentity ? movedIdentity(request) : undefined;
    return { state, diagnostics, identity, private: request.private };
  }

  ImportResourceState(request: Request<"ImportResourceState">) {
    const forwards = this.circumstances.forwardsAll() || (!request.id && !this.own.makesIdentity);
    return forwards ? this.forward.ImportResourceState(request) : this.own.import(request);
  }

  async ReadResource(request: Request<"ReadResource">): Promise<Reply<"ReadResource">> {
    const custody = decodeCustody(request.private);
    const readThere = async () => this.forward.ReadResource({ ...request, private: theirBytes(custody) });
    if (custody.forwarded || this.circumstances.forwardsAll()) {
      const reply = await readThere();
      return { ...reply, private: encodeCustody({ ...custody, theirs: decodeCustody(reply.private).theirs }) };
    }
    if (!this.hasExtras || isOurs(custody)) return this.own.read(request);
    // Nothing says yet whose it is, and a plan by the upstream would need its own attributes fresh.
    const [ours, theirs] = await Promise.all([this.own.read(request), readThere()]);
    if (!failed(theirs)) return this.withExtras(ours, theirs);
    return { ...ours, diagnostics: [...(ours.diagnostics ?? []), ...(theirs.diagnostics ?? [])] };
  }

  async PlanResourceChange(request: Request<"PlanResourceChange">): Promise<Reply<"PlanResourceChange">> {
    const custody = decodeCustody(request.private);
    let planning: ReturnType<Own["plan"]> | undefined;
    const planHere = () => {
      const bytes = custody.forwarded ? encodeCustody({ ...custody, forwarded: undefined }) : request.private;
      planning ??= this.own.plan({ ...request, private: bytes });
      return planning;
    };
    const planThere = async (forwarded: string[]) => {
      const prior = await this.priorFor(request, custody);
      const reply = await this.forward.PlanResourceChange({ ...request, prior, private: theirBytes(custody) });
      const { theirs } = decodeCustody(reply.private);
      // If a replacement follows, its create half may be ours, and is checked against what we note of the old object.
      const mayReturn = !this.circumstances.forwardsAll() && open(prior) && open(request.config);
      const intent = mayReturn ? decodeCustody((await planHere()).private).memory.intent : undefined;
      return { ...reply, private: encodeCustody({ memory: { ...custody.memory, intent }, theirs, forwarded }) };
    };
    if (this.circumstances.forwardsAll()) return planThere([]);
    const names = namesOf(this.argumentsOf(request));
    if (names.length > 0) {
      const why = `it sets ${names.join(", ")}`;
      return this.announce(
        await planThere(names),
        request,
        why,
        "Steady does not model that, and takes the object back once the config no longer sets it.",
      );
    }

    const prior = this.hasExtras || custody.forwarded ? open(request.prior) : null;
    if (prior && this.mayBeTheirs(custody, prior)) {
      const reply = await planThere(custody.forwarded ?? []);
      if (!open(request.config)) return reply;
      // Only the upstream can tell a value that is left over from a default, and only it can reset one.
      const planned = open(reply.planned);
      const reset = extrasIn(this.own.fit, prior).filter(
        ({ member, path, value }) =>
          member.settable && !isUnknown(at(planned, ...path)) && differs(value, at(planned, ...path)),
      );
      if (!planned) return reply;
      if (reset.length > 0) {
        const why = `this change resets ${namesOf(reset).join(", ")}`;
        return this.announce(
          reply,
          request,
          why,
          "Steady does not model that, and takes the object back after this change.",
        );
      }
    }

    return planHere();
  }

  async ApplyResourceChange(request: Request<"ApplyResourceChange">): Promise<Reply<"ApplyResourceChange">> {
    const custody = decodeCustody(request.private);
    // The delete of a replacement carries the bytes of the create's plan, so the old object speaks for itself.
    const doomed = this.hasExtras && !open(request.planned) && open(request.prior);
    if (custody.forwarded || this.circumstances.forwardsAll() || (doomed && this.mayBeTheirs(custody, doomed))) {
      const prior = open(request.planned) ? await this.priorFor(request, custody) : request.prior;
      const reply = await this.forward.ApplyResourceChange({ ...request, prior, private: theirBytes(custody) });
      const names = failed(reply) && custody.forwarded?.length ? custody.forwarded : namesOf(this.argumentsOf(request));
      const { theirs } = decodeCustody(reply.private);
      const forwarded = names.length > 0 ? names : undefined;
      return { ...reply, private: encodeCustody({ memory: afterTheirChange(custody.memory), theirs, forwarded }) };
    }
    const reply = await this.own.apply(request);
    const isNew = this.hasExtras && !open(request.prior) && open(reply.state) && !failed(reply);
    return isNew ? this.complete(request, reply) : reply;
  }

  private nameOf(value: Attributes): string {
    return describe(this.own.resource, toCore(this.own.resource.fields, value));
  }

  private argumentsOf({ config }: { config?: Message<"Value"> }): Extra[] {
    return this.hasExtras ? argumentsIn(this.own.fit, open(config)) : [];
  }

  /** Whether the config may have set an extra until now. */
  private mayBeTheirs(custody: Custody, prior: Attributes): boolean {
    if (custody.forwarded) return true;
    if (isOurs(custody)) return false;
    return extrasIn(this.own.fit, prior).some(({ member, value }) => member.settable && !holdsOnlyZeros(value));
  }

  /** The state for the upstream to work from. While Steady had the object nobody read its extras, so they are read now. */
  private async priorFor({ typeName, prior, identity }: Request<"PlanResourceChange">, custody: Custody) {
    const isStale =
      this.hasExtras && custody.memory.ownership?.declared !== undefined && !this.circumstances.forwardsAll();
    if (!isStale || !open(prior)) return prior;
    const read = await this.forward.ReadResource({ typeName, state: prior, identity, private: theirBytes(custody) });
    const problem = read.diagnostics?.find(isError);
    if (problem) throw new InputError(problem.summary ?? "Could not read the object", problem.detail ?? "");
    return this.withExtras({ state: prior }, read).state;
  }

  /** The attributes that only the upstream can read, for an object that Steady has just made. */
  private async complete(request: Request<"ApplyResourceChange">, made: Reply<"ApplyResourceChange">) {
    const { typeName, providerMeta } = request;
    let problem: string | undefined;
    try {
      const read = await this.forward.ReadResource({ typeName, providerMeta, state: made.state });
      if (!failed(read)) return this.withExtras(made, read);
      problem = read.diagnostics?.find(isError)?.summary;
    } catch (cause) {
      problem = messageOf(cause);
    }
    // An error would taint a healthy object.
    const summary = `${this.nameOf(open(made.state) ?? {})} lacks some attributes in the state`;
    const detail = `Those that only ${this.circumstances.upstream} knows are null, as it could not read the object`;
    return warned(made, summary, `${detail}: ${problem}`);
  }

  private withExtras<T extends Reply<"ReadResource">>(ours: T, theirs: Reply<"ReadResource">): T {
    const { fit, makesIdentity } = this.own;
    const source = open(theirs.state);
    if (!source) return ours;
    const state = widened(fit, narrowed(fit, ours.state), () => source);
    return { ...ours, state, identity: makesIdentity ? ours.identity : theirs.identity };
  }

  private announce(
    reply: Reply<"PlanResourceChange">,
    request: Request<"PlanResourceChange">,
    why: string,
    detail: string,
  ) {
    const name = this.nameOf(open(request.prior) ?? open(reply.planned) ?? open(request.config) ?? {});
    const terms = "Meanwhile Steady only announces the disruption that it recognises, and enforces max_disruption.";
    return warned(reply, `${name} is left to ${this.circumstances.upstream}, because ${why}`, `${detail} ${terms}`);
  }
}
