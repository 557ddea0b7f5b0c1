// Steady in the place of the whole of hashicorp/google.
import { once, oncePer } from "../../core/once.ts";
import type { Cloud } from "../../core/run/ports.ts";
import { underRelease } from "../../provider/incumbent/releases.ts";
import { createHandlers, type Handled, type Handlers, loadAll, type Reply, type Request } from "../handlers.ts";
import type { Log } from "../log.ts";
import type { Plugin } from "../plugin/serve.ts";
import type { Served } from "../served.ts";
import { failure, serviceOf } from "../service.ts";
import { type Backend, Session } from "../session.ts";
import { METHODS } from "../wire/layout.ts";
import { decodeMessage, encodeMessage, type Message } from "../wire/protobuf.ts";
import { launch } from "./early-start.ts";
import { labelOf } from "./files.ts";
import { fitOf, hasExtras } from "./fit.ts";
import type { Installation } from "./installation.ts";
import { isNull, open } from "./packed.ts";
import { providerBlock } from "./provider-block.ts";
import { relay } from "./relay.ts";
import { RESOURCE_METHODS } from "./resource-handlers.ts";
import { narrowed, widened } from "./serve-own.ts";
import { TAKES_TURNS, Turns } from "./turns.ts";
import { Upstream } from "./upstream.ts";

/** The methods that Steady has a hand in. The upstream gets the others byte for byte. */
type Part = Partial<Handlers>;

export function dropIn(
  installation: Installation,
  declared: Served,
  backend: Backend,
  env: NodeJS.ProcessEnv,
  log: Log,
): Plugin {
  const { target, survey, child } = installation;
  const served = { ...declared, resources: declared.resources.map((one) => underRelease(target.version, one)) };
  const upstream = new Upstream(labelOf(target), () => launch(installation, env), env, child);
  const connect: Backend["connect"] = async (config, options) => {
    const connection = await backend.connect(config, { ...options, sharedConfig: true });
    // The schema of google-beta has outputs that only the beta API shows.
    const defaults = { ...connection.defaults, beta_outputs: target.name === "google-beta" };
    return { ...connection, defaults, cloud: sharedWith(upstream, connection.cloud) };
  };
  const session = new Session({ ...backend, connect }, env, log);
  const own = createHandlers(served, session);
  const block = providerBlock(served.provider, survey.provider, own, upstream, env);
  const turns = new Turns(env, session.signal);

  const stop = () => {
    session.cancel();
    return upstream.stop();
  };
  const provider: Part = { PrepareProviderConfig: block.PrepareProviderConfig, Configure: block.Configure, Stop: stop };

  // A run that has only forwarded types loads this only to delete.
  const cappedCode = once(() => import("./capped.ts"));
  const cappedTypes = once(async () =>
    (await cappedCode()).cappedTypes({ served, survey, own, upstream, block, session, env }),
  );

  // The upstream's delete, too, may be followed by work of any type.
  const loadRest = once(() => Promise.all([loadAll(served), cappedCode().then(({ loadAhead }) => loadAhead())]));

  const dataSourcePart = oncePer(async (type: string): Promise<Part> => {
    const [source, theirs] = [await served.dataSources.find(type), survey.dataSources[type]];
    const fit = source && theirs && fitOf(source, theirs);
    // We could not fill in the outputs that we lack.
    if (!fit || hasExtras(fit)) return {};
    return {
      ValidateDataSourceConfig: ({ typeName, config }) =>
        own.ValidateDataSourceConfig({ typeName, config: narrowed(fit, config) }),
      async ReadDataSource({ typeName, config }) {
        const reply = await own.ReadDataSource({ typeName, config: narrowed(fit, config) });
        return { ...reply, state: widened(fit, reply.state, () => null) };
      },
    };
  });

  async function partFor(
    method: Handled,
    { typeName, targetType }: Message<"MoveRequest"> & Message<"CheckRequest">,
  ): Promise<Part> {
    const type = typeName ?? targetType ?? "";
    if (RESOURCE_METHODS.some((name) => name === method))
      return survey.capped.includes(type) ? (await cappedTypes())(type) : {};
    if (!method.includes("DataSource")) return provider;
    return block.needsUpstream() ? {} : dataSourcePart(type);
  }

  async function answer<M extends Handled>(method: M, bytes: Uint8Array): Promise<Uint8Array> {
    const requestType: (typeof METHODS)[M][0] = METHODS[method][0];
    const replyType: (typeof METHODS)[M][1] = METHODS[method][1];
    let known: Message<"ApplyRequest"> = {};
    try {
      const request: Request<M> = decodeMessage(requestType, bytes, true);
      known = request;
      const part = await partFor(method, known);
      const handler: Handlers[M] | undefined = part[method];
      const work = async () =>
        handler ? encodeMessage(replyType, await handler.call(part, request)) : upstream.pass(method, bytes);
      const { typeName = "", prior, planned } = known;
      if (method === "ApplyResourceChange" && isNull(planned)) await loadRest();
      const waits = method === "ApplyResourceChange" && TAKES_TURNS.has(typeName);
      const reply = await (waits ? turns.take(typeName, open(prior) ?? open(planned) ?? {}, work) : work());
      if (method === "Stop" || upstream.warnings.length === 0) return reply;
      // Entries of a repeated field add up.
      const warnings: object = { diagnostics: upstream.warnings.splice(0) };
      return Buffer.concat([reply, encodeMessage(replyType, warnings as Reply<M>)]);
    } catch (cause) {
      return encodeMessage(replyType, (await failure(served, method, known, cause)) as Reply<M>);
    }
  }

  return {
    service: serviceOf(answer),
    fallback: relay(upstream, survey.capped),
    cancel: () => void stop(),
    close: () => upstream.close(),
    log,
  };
}

/** We do not see the upstream's calls, such as those that detach a disk to delete it. So no cached read can be trusted. */
function sharedWith(upstream: Upstream, cloud: Cloud): Cloud {
  return {
    get: (address, options) => cloud.get(address, upstream.hasDeleted ? { ...options, fresh: true } : options),
    cached: (address) => (upstream.hasDeleted ? undefined : cloud.cached(address)),
    query: cloud.query.bind(cloud),
    pollIntervalMs: cloud.pollIntervalMs,
    submit: cloud.submit.bind(cloud),
    wait: cloud.wait.bind(cloud),
    trace: cloud.trace.bind(cloud),
    unfinishedUpdate: cloud.unfinishedUpdate.bind(cloud),
  };
}
