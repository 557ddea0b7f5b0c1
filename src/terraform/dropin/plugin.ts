// Steady in the place of the whole of hashicorp/google.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Cloud } from "../../core/run/ports.ts";
import { GroupLookups } from "../../provider/incumbent/group-lookups.ts";
import { GroupNotes } from "../../provider/incumbent/group-notes.ts";
import { GROUPS, TEMPLATES } from "../../provider/incumbent/neighbours.ts";
import { underRelease } from "../../provider/incumbent/releases.ts";
import { dataFolderOf } from "../folder.ts";
import { createHandlers, type Handlers, type MethodName, type Reply, type Request } from "../handlers.ts";
import type { Log } from "../log.ts";
import type { Method } from "../plugin/grpc.ts";
import type { Plugin } from "../plugin/serve.ts";
import type { Catalogue } from "../schema.ts";
import { failure } from "../service.ts";
import { type Backend, Session } from "../session.ts";
import { METHODS } from "../wire/layout.ts";
import { decodeMessage, encodeMessage, type Message } from "../wire/protobuf.ts";
import { Child } from "./child.ts";
import { EXECUTABLE_FILE, IDENTITIES_FILE, labelOf, SCHEMA_FILE } from "./files.ts";
import { fitOf, hasExtras } from "./fit.ts";
import { forwarding, RESOURCE_METHODS, type ResourceHandlers } from "./forward.ts";
import { openInstallation } from "./installation.ts";
import { open } from "./own-arguments.ts";
import { providerBlock } from "./provider-block.ts";
import { relay } from "./relay.ts";
import { Router } from "./route.ts";
import { narrowed, Own, widened } from "./serve-own.ts";
import { notingGroups, notingTemplates } from "./template-notes.ts";
import { TAKES_TURNS, Turns } from "./turns.ts";
import { pathOf, Upstream } from "./upstream.ts";

/** The methods that Steady has a hand in. The upstream gets the others byte for byte. */
type Part = Partial<Handlers>;

export function dropIn(here: string, declared: Catalogue, backend: Backend, env: NodeJS.ProcessEnv, log: Log): Plugin {
  const { target, folder, survey } = openInstallation(here);
  const catalogue = { ...declared, resources: declared.resources.map((one) => underRelease(target.version, one)) };
  const upstream = new Upstream(labelOf(target), () => new Child(join(folder, EXECUTABLE_FILE), env, "inherit"), env);
  const connect: Backend["connect"] = (config, options) => {
    const connection = backend.connect(config, { ...options, sharedConfig: true });
    // The schema of google-beta has outputs that only the beta API shows.
    const defaults = { ...connection.defaults, beta_outputs: target.name === "google-beta" };
    return { ...connection, defaults, cloud: sharedWith(upstream, connection.cloud) };
  };
  const session = new Session({ ...backend, connect }, env, log);
  const own = createHandlers(catalogue, session);
  const block = providerBlock(catalogue.provider, survey.provider, own, upstream, env);
  const notes = new GroupNotes(resolve(dataFolderOf(env), "steady-runs"));
  const lookups = new GroupLookups(
    notes,
    () => session.runtime,
    () => !block.needsUpstream(),
  );
  const forward = forwarding(upstream, session, survey.capped, lookups);
  const turns = new Turns(env, session.signal);

  const stop = () => {
    session.cancel();
    return upstream.stop();
  };
  const provider: Part = { PrepareProviderConfig: block.PrepareProviderConfig, Configure: block.Configure, Stop: stop };

  function handlersFor(type: string): ResourceHandlers | undefined {
    const [resource, theirs] = [catalogue.resources.find((one) => one.type === type), survey.resources[type]];
    if (!resource || !theirs) return survey.capped.includes(type) ? forward : undefined;
    return new Router(new Own(resource, theirs, own), forward, {
      upstream: upstream.label,
      // Another schema version may give the same attributes other meanings.
      forwardsAll: () => theirs.version !== resource.version || block.needsUpstream(),
    });
  }

  const resourcePart = remembered((type): Part => {
    const handlers = handlersFor(type);
    if (!handlers) return {};
    if (GROUPS.includes(type)) return notingGroups(handlers, notes);
    return TEMPLATES.includes(type) ? notingTemplates(handlers, notes) : handlers;
  });

  const dataSourcePart = remembered((type): Part => {
    const [source, theirs] = [catalogue.dataSources.find((one) => one.type === type), survey.dataSources[type]];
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

  function partFor(
    method: MethodName,
    { typeName, targetType }: Message<"MoveRequest"> & Message<"CheckRequest">,
  ): Part {
    if (RESOURCE_METHODS.some((name) => name === method)) return resourcePart(typeName ?? targetType ?? "");
    if (!method.includes("DataSource")) return provider;
    return block.needsUpstream() ? {} : dataSourcePart(typeName ?? "");
  }

  async function answer<M extends MethodName>(method: M, bytes: Uint8Array): Promise<Uint8Array> {
    const requestType: (typeof METHODS)[M][0] = METHODS[method][0];
    const replyType: (typeof METHODS)[M][1] = METHODS[method][1];
    let known: Message<"ApplyRequest"> = {};
    try {
      const request: Request<M> = decodeMessage(requestType, bytes, true);
      known = request;
      const part = partFor(method, known);
      const handler: Handlers[M] | undefined = part[method];
      const work = async () =>
        handler ? encodeMessage(replyType, await handler.call(part, request)) : upstream.pass(method, bytes);
      const { typeName = "", prior, planned } = known;
      const waits = method === "ApplyResourceChange" && TAKES_TURNS.has(typeName);
      const reply = await (waits ? turns.take(typeName, open(prior) ?? open(planned) ?? {}, work) : work());
      if (method === "Stop" || upstream.warnings.length === 0) return reply;
      // Entries of a repeated field add up.
      const warnings: object = { diagnostics: upstream.warnings.splice(0) };
      return Buffer.concat([reply, encodeMessage(replyType, warnings as Reply<M>)]);
    } catch (cause) {
      return encodeMessage(replyType, failure(catalogue, method, known, cause) as Reply<M>);
    }
  }

  const service = new Map<string, Method>();
  for (const method of Object.keys(METHODS) as MethodName[])
    service.set(pathOf(method), (bytes) => answer(method, bytes));
  service.set(pathOf("GetSchema"), async () => readFileSync(join(folder, SCHEMA_FILE)));
  service.set(pathOf("GetResourceIdentitySchemas"), async () => readFileSync(join(folder, IDENTITIES_FILE)));
  return {
    service,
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
    query: cloud.query.bind(cloud),
    pollIntervalMs: cloud.pollIntervalMs,
    submit: cloud.submit.bind(cloud),
    wait: cloud.wait.bind(cloud),
    trace: cloud.trace.bind(cloud),
    unfinishedUpdate: cloud.unfinishedUpdate.bind(cloud),
  };
}

function remembered<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}
