// One function for each method of the protocol. They may throw: service.ts turns that into a diagnostic.
import type { Declaration, Resource } from "../core/declare/resource.ts";
import { type Diagnostic, error, hasErrors, InputError, warning } from "../core/diagnostic.ts";
import { once } from "../core/once.ts";
import { validate } from "../core/validate.ts";
import { type Attributes, showPath } from "../core/value.ts";
import { encodeIdentity, identityFor, identitySchemasReply, importIdOf, movedIdentity } from "./identity.ts";
import { encodeDiagnostics, replacementPath } from "./paths.ts";
import { decodePrivate, encodePrivate } from "./private.ts";
import { hasImplicitId } from "./schema.ts";
import type { Served } from "./served.ts";
import type { Session } from "./session.ts";
import { asOwnType, checkMove, openStored } from "./stored.ts";
import { decodeValue, encodeValue, type WireValue } from "./values.ts";
import type { METHODS } from "./wire/layout.ts";
import type { Message } from "./wire/protobuf.ts";
import { checkWriteOnly } from "./write-only.ts";

export type MethodName = keyof typeof METHODS;
/** The schema needs no handler, as it is stored in its encoded form. */
export type Handled = Exclude<MethodName, "GetSchema">;
export type Request<M extends MethodName> = Message<(typeof METHODS)[M][0]>;
export type Reply<M extends MethodName> = Message<(typeof METHODS)[M][1]>;
export type Handlers = { [M in Handled]: (request: Request<M>) => Reply<M> | Promise<Reply<M>> };

/** The planner and the executor, which a start that only validates never loads. */
const lifecycle = once(() => import("../core/lifecycle.ts"));

/**
 * Comes before any delete, which may be the first half of a replacement. An install of another build takes this one's
 * files away, and must not keep the run from making the new object, or one that it needs.
 */
export const loadAll = ({ resources, dataSources }: Served) =>
  Promise.all([resources.all(), dataSources.all(), lifecycle()]);

export function createHandlers(served: Served, session: Session): Handlers {
  const { provider, resources, dataSources, identities } = served;
  const upgrade = async (
    resource: Resource,
    version = 0,
    stored?: Message<"Stored">,
    identity?: Message<"Identity">,
  ) => {
    const opened = openStored(resource, version, stored);
    (await lifecycle()).acknowledge(opened.state, session.journal);
    return objectReply(resource, opened, identity);
  };

  return {
    GetResourceIdentitySchemas: () =>
      identitySchemasReply(identities().filter((resource) => session.declaresIdentity(resource))),
    PrepareProviderConfig: ({ config }) => check(provider, configOf(provider, config)),

    async ValidateResourceTypeConfig({ typeName, config: wire, abilities }) {
      const resource = await resources.get(typeName);
      const config = configOf(resource, wire);
      session.noteValidated(resource, config);
      return check(resource, config, checkWriteOnly(resource.fields, config, abilities));
    },

    async ValidateDataSourceConfig({ typeName, config }) {
      const source = await dataSources.get(typeName);
      return check(source, configOf(source, config));
    },

    async Configure({ config, cliVersion = "" }) {
      const diagnostics = await session.configure(configOf(provider, config), cliVersion);
      return { diagnostics: encodeDiagnostics(provider.fields, diagnostics) };
    },

    UpgradeResourceState: async ({ typeName, version, stored }) =>
      upgrade(await resources.get(typeName), version, stored),

    // Only state without an identity has an older version, so there is nothing to convert.
    UpgradeResourceIdentity: () => ({}),

    async MoveResourceState(request) {
      const { sourceProvider = "", sourceType = "" } = request;
      const resource = await resources.get(request.targetType);
      checkMove(resource, sourceProvider, sourceType);
      const identity = session.declaresIdentity(resource) ? movedIdentity(request) : undefined;
      const { version, stored } = asOwnType(resource, request);
      return { ...(await upgrade(resource, version, stored, identity)), private: request.private };
    },

    async ReadResource(request) {
      const resource = await resources.get(request.typeName);
      const state = decodeValue(resource.fields, request.state, "the state");
      if (!state) return stateReply(resource, { state, diagnostics: [] });
      const { memory, foreign } = decodePrivate(request.private);
      const { read } = await lifecycle();
      const outcome = await read(resource, state, memory, session.runtime);
      return {
        ...objectReply(resource, outcome, request.identity),
        private: encodePrivate({ memory: outcome.memory, foreign }),
      };
    },

    PlanResourceChange: async (request) => planOf(await resources.get(request.typeName), request, session),

    async ApplyResourceChange(request) {
      const resource = await resources.get(request.typeName);
      const prior = decodeValue(resource.fields, request.prior, "the state");
      const planned = decodeValue(resource.fields, request.planned, "the plan");
      const config = decodeValue(resource.fields, request.config, "the config");
      // A null plan is a destroy, so a plan that is merely absent must not pass for one.
      if (!request.planned?.msgpack?.length && !request.planned?.json?.length) {
        throw new InputError("Cannot read the plan", "The request to apply a change holds no plan.");
      }
      if (!planned) await loadAll(served);
      const { memory, foreign } = decodePrivate(request.private);
      const { apply } = await lifecycle();
      const outcome = await apply(resource, { prior, planned, config, memory }, session.runtime);
      return {
        // An error would taint a healthy new object.
        ...objectReply(resource, outcome, request.identity, warning),
        private: encodePrivate({ memory: outcome.memory, foreign }),
        legacyTypeSystem: true,
      };
    },

    async ImportResourceState({ typeName, ...request }) {
      const resource = await resources.get(typeName);
      const id = request.id || importIdOf(resource, request.identity, session.runtime.defaults);
      const { importObject } = await lifecycle();
      const outcome = await importObject(resource, id, session.runtime);
      if (!outcome.state && !hasErrors(outcome.diagnostics)) {
        throw new InputError(
          `Cannot import a ${resource.type} that does not exist`,
          `No ${resource.noun} has the id ${JSON.stringify(id)}. Where an id leaves out the project or the location, ` +
            `the provider's is used. The full form is ${resource.importIds[0]}.`,
        );
      }
      const identity = request.id ? undefined : encodeIdentity(resource, outcome.state);
      const { diagnostics, ...object } = objectReply(resource, outcome, identity);
      const imported = { typeName, ...object, private: encodePrivate({ memory: outcome.memory, foreign: {} }) };
      return { objects: outcome.state ? [imported] : [], diagnostics };
    },

    async ReadDataSource({ typeName, config }) {
      const source = await dataSources.get(typeName);
      const { readData } = await lifecycle();
      return stateReply(source, await readData(source, configOf(source, config), session.runtime));
    },

    Stop() {
      session.cancel();
      return {};
    },
  };
}

async function planOf(resource: Resource, request: Message<"PlanRequest">, session: Session) {
  const prior = decodeValue(resource.fields, request.prior, "the state");
  const config = decodeValue(resource.fields, request.config, "the config");
  const { memory, foreign } = decodePrivate(request.private);
  const { plan } = await lifecycle();
  const written = config ? session.takeValidated(resource, config) : undefined;
  const { planned, replace, ...result } = await plan(resource, { prior, config, written, memory }, session.runtime);
  const unchanged = prior !== null && planned === prior;
  const { state, diagnostics } = stateReply(resource, {
    state: unchanged ? null : planned,
    diagnostics: session.passOn(result.diagnostics, !prior && memory.intent?.outgoing !== undefined),
  });
  return {
    planned: unchanged ? request.prior : state,
    identity: identityFor(resource, planned && prior, request.identity),
    replace: replace.map((path) => replacementPath(resource.fields, path, prior, planned)),
    private: encodePrivate({ memory: result.memory, foreign }),
    diagnostics,
    legacyTypeSystem: true,
  };
}

const configOf = ({ fields }: Declaration, wire: WireValue | undefined): Attributes =>
  decodeValue(fields, wire, "the config") ?? {};

function check(declaration: Declaration, config: Attributes, found: Diagnostic[] = []): Message<"DiagnosticsReply"> {
  const problems = [...found, ...validate(declaration, config)];
  if (hasImplicitId(declaration.fields) && config.id != null) {
    problems.push(error("id cannot be set", "It is an output. Remove it from the config.", ["id"]));
  }
  return { diagnostics: encodeDiagnostics(declaration.fields, problems) };
}

interface Result {
  state: Attributes | null;
  diagnostics: Diagnostic[];
}

function objectReply(resource: Resource, outcome: Result, held: Message<"Identity"> | undefined, report = error) {
  return { ...stateReply(resource, outcome, report), identity: identityFor(resource, outcome.state, held) };
}

function stateReply({ fields, type }: Declaration, outcome: Result, report = error) {
  const diagnostics = [...outcome.diagnostics];
  const state = encodeValue(fields, outcome.state, (path) => {
    const detail = "The value has the wrong type, or is a number too large to hold exactly. This is a fault in Steady.";
    diagnostics.push(report(`Cannot store ${showPath(path)} of this ${type}`, detail, path));
  });
  return { state, diagnostics: encodeDiagnostics(fields, diagnostics) };
}
