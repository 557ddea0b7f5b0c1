// Steady's own handlers for one type, speaking the upstream's shape and its identity.
import type { Resource } from "../../core/declare/resource.ts";
import { type Attributes, isEmpty, isObject } from "../../core/value.ts";
import type { Handlers, Reply, Request } from "../handlers.ts";
import { identityNames } from "../identity.ts";
import type { WireValue } from "../values.ts";
import { parseJson } from "../wire/json.ts";
import { pack } from "../wire/msgpack.ts";
import type { Message } from "../wire/protobuf.ts";
import type { Survey } from "./files.ts";
import { type Extra, extrasIn, type Fill, type Fit, fitOf, isExact, narrow, toBeComputed, widen } from "./fit.ts";
import { open } from "./packed.ts";

type Identity = Message<"Identity"> | undefined;

/** With the release that Steady was written against, values pass as they are. */
export function narrowed(fit: Fit, wire: WireValue | undefined): WireValue | undefined {
  const value = isExact(fit) ? null : open(wire);
  return value ? { msgpack: pack(narrow(fit, value)) } : wire;
}

export function widened(fit: Fit, wire: WireValue | undefined, source: () => Attributes | null, fill?: Fill) {
  const value = isExact(fit) ? null : open(wire);
  return value ? { msgpack: pack(widen(fit, value, source(), fill)) } : wire;
}

/** Whether stored JSON can stand for itself. The rest needs the upstream's conversions, or has lost digits. */
const isPlain = ({ member, value }: Extra): boolean =>
  value === null ||
  (member.holds === "one"
    ? member.of === (typeof value === "boolean" ? "bool" : typeof value) && !(Math.abs(Number(value)) >= 2 ** 53)
    : typeof value === "object" && isEmpty(value) && isObject(value) === (member.holds === "map"));

export class Own {
  readonly fit: Fit;
  /** Whether Steady can make the upstream's identity. If not, it hands on the one that the object has. */
  readonly makesIdentity: boolean;

  constructor(
    readonly resource: Resource,
    private readonly theirs: Survey["resources"][string],
    private readonly handlers: Handlers,
  ) {
    const { shape, identity } = theirs;
    this.fit = fitOf(resource, shape);
    this.makesIdentity =
      identity !== undefined &&
      identity.version === resource.identityVersion &&
      [...identity.names].sort().join() === identityNames(resource).sort().join();
  }

  /** Undefined if the upstream must do it. */
  async upgrade(request: Request<"UpgradeResourceState">): Promise<Reply<"UpgradeResourceState"> | undefined> {
    const { version = 0, stored } = request;
    if (version !== this.resource.version || !stored?.json?.length) return undefined;
    if (isExact(this.fit)) return this.handlers.UpgradeResourceState(request);
    const held = parseJson(stored.json, true);
    if (!isObject(held) || !extrasIn(this.fit, held).every(isPlain)) return undefined;
    const json = Buffer.from(JSON.stringify(narrow(this.fit, held)));
    const reply = await this.handlers.UpgradeResourceState({ ...request, stored: { json } });
    return { ...reply, state: widened(this.fit, reply.state, () => held) };
  }

  async validate(request: Request<"ValidateResourceTypeConfig">) {
    return this.handlers.ValidateResourceTypeConfig({ ...request, config: narrowed(this.fit, request.config) });
  }

  async read(request: Request<"ReadResource">): Promise<Reply<"ReadResource">> {
    const reply = await this.handlers.ReadResource({ ...request, state: narrowed(this.fit, request.state) });
    const state = widened(this.fit, reply.state, () => open(request.state));
    return { ...reply, state, identity: this.identity(reply.identity, request.identity) };
  }

  async plan(request: Request<"PlanResourceChange">) {
    const { fit } = this;
    const [prior, config] = [narrowed(fit, request.prior), narrowed(fit, request.config)];
    const reply = await this.handlers.PlanResourceChange({ ...request, prior, config });
    const before = isExact(fit) ? null : open(request.prior);
    const planned =
      reply.planned === prior
        ? request.prior
        : widened(fit, reply.planned, () => before ?? open(request.config), before ? undefined : toBeComputed);
    return { ...reply, planned, identity: this.identity(reply.identity, request.identity) };
  }

  async apply(request: Request<"ApplyResourceChange">): Promise<Reply<"ApplyResourceChange">> {
    const [prior, planned, config] = [request.prior, request.planned, request.config].map((wire) =>
      narrowed(this.fit, wire),
    );
    const reply = await this.handlers.ApplyResourceChange({ ...request, prior, planned, config });
    const state = widened(this.fit, reply.state, () => open(request.planned) ?? open(request.prior));
    return { ...reply, state, identity: this.identity(reply.identity, request.identity) };
  }

  async import(request: Request<"ImportResourceState">): Promise<Reply<"ImportResourceState">> {
    const reply = await this.handlers.ImportResourceState(request);
    const objects = reply.objects?.map((object) => ({
      ...object,
      state: widened(this.fit, object.state, () => null),
      identity: this.identity(object.identity, undefined),
    }));
    return { ...reply, objects };
  }

  private identity(made: Identity, held: Identity): Identity {
    return this.makesIdentity ? made : this.theirs.identity && held;
  }
}
