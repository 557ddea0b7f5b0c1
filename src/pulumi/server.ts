// The provider's gRPC service and the engine's log service, on the stubs that @pulumi/pulumi ships.
import * as grpc from "@grpc/grpc-js";
import engineRpc from "@pulumi/pulumi/proto/engine_grpc_pb.js";
import enginePb from "@pulumi/pulumi/proto/engine_pb.js";
import pluginPb from "@pulumi/pulumi/proto/plugin_pb.js";
import providerRpc from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import statusPb from "@pulumi/pulumi/proto/status_pb.js";
import anyPb from "google-protobuf/google/protobuf/any_pb.js";
import emptyPb from "google-protobuf/google/protobuf/empty_pb.js";
import structPb from "google-protobuf/google/protobuf/struct_pb.js";
import { messageOf } from "../core/diagnostic.ts";
import type { JsonObject } from "../core/value.ts";
import { type CheckReply, Handlers } from "./handlers.ts";
import type { ChangeRequest, DiffReply } from "./planner.ts";
import { packageSchema } from "./schema.ts";
import { type EngineLog, Refusal, type Session } from "./session.ts";

/** The engine's own limit. */
const MAX_MESSAGE_BYTES = 400 * 2 ** 20;
const LOG_LIMIT_MS = 30_000;

const fromStruct = (struct?: structPb.Struct) => (struct?.toJavaScript() ?? {}) as JsonObject;
const toStruct = (properties: JsonObject) => structPb.Struct.fromJavaScript(JSON.parse(JSON.stringify(properties)));

export function engineLog(address: string): EngineLog {
  const { DEBUG, INFO, WARNING } = enginePb.LogSeverity;
  const severities = { debug: DEBUG, status: INFO, info: INFO, warning: WARNING };
  const client = new engineRpc.EngineClient(address, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  return (level, urn, text) =>
    new Promise((done) => {
      const request = new enginePb.LogRequest()
        .setSeverity(severities[level])
        .setUrn(urn)
        .setMessage(text)
        .setEphemeral(level === "status");
      client.log(request, new grpc.Metadata(), { deadline: Date.now() + LOG_LIMIT_MS }, (failure) => {
        // The engine shows standard error too, and a warning must not go missing.
        if (failure && level === "warning") process.stderr.write(`warning: ${text}\n`);
        done();
      });
    });
}

export interface Serving {
  port: number;
  /** Resolves when the calls under way have ended. */
  idle(): Promise<void>;
  close(): void;
}

export async function serve(session: Session): Promise<Serving> {
  const work = new Set<Promise<void>>();
  const unary: Unary = (answer) => (call, reply) => {
    const task: Promise<void> = (async () => answer(call.request, () => !call.cancelled))()
      .then(
        (response) => reply(null, response),
        (cause) => reply(statusOf(cause)),
      )
      .finally(() => work.delete(task));
    work.add(task);
  };
  const server = new grpc.Server({ "grpc.max_receive_message_length": MAX_MESSAGE_BYTES });
  // The methods left out answer "unimplemented", which the engine expects of a provider without components.
  server.addService(providerRpc.ResourceProviderService, methods(session, unary) as grpc.UntypedServiceImplementation);
  const port = await new Promise<number>((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (failure, bound) =>
      failure ? reject(failure) : resolve(bound),
    ),
  );
  const idle = async () => {
    while (work.size > 0) await Promise.all(work);
  };
  return { port, idle, close: () => server.forceShutdown() };
}

type Unary = <Request, Response>(
  answer: (request: Request, isHeard: () => boolean) => Response | Promise<Response>,
) => grpc.handleUnaryCall<Request, Response>;

function methods(session: Session, unary: Unary): Partial<providerRpc.IResourceProviderServer> {
  const handlers = new Handlers(session);
  const { version } = session.backend;
  const held = (request: pb.ReadRequest | pb.DeleteRequest, inputs?: structPb.Struct) => ({
    id: request.getId(),
    outputs: fromStruct(request.getProperties()),
    inputs: fromStruct(inputs),
  });
  return {
    getPluginInfo: unary(() => new pluginPb.PluginInfo().setVersion(version)),
    getSchema: unary(() =>
      new pb.GetSchemaResponse().setSchema(JSON.stringify(packageSchema(session.catalogue, version))),
    ),
    checkConfig: unary(async (request: pb.CheckRequest) =>
      checkResponse(await handlers.checkConfig(request.getUrn(), fromStruct(request.getNews()))),
    ),
    diffConfig: unary((request: pb.DiffRequest) => {
      const olds = fromStruct(request.getOldInputs() ?? request.getOlds());
      return diffResponse(handlers.diffConfig(olds, fromStruct(request.getNews())));
    }),
    configure: unary(async (request: pb.ConfigureRequest) => {
      await handlers.configure(fromStruct(request.getArgs()));
      return new pb.ConfigureResponse().setAcceptsecrets(true).setSupportspreview(true);
    }),
    check: unary(async (request: pb.CheckRequest) => {
      const [olds, news] = [fromStruct(request.getOlds()), fromStruct(request.getNews())];
      return checkResponse(await handlers.check(request.getUrn(), olds, news, request.getRandomseed_asU8()));
    }),
    diff: unary(async (request: pb.DiffRequest) => diffResponse(await handlers.diff(changeOf(request)))),
    create: unary(async (request: pb.CreateRequest, isHeard) => {
      const inputs = fromStruct(request.getProperties());
      const { id, outputs } = await handlers.create({ ...runOf(request), urn: request.getUrn(), inputs, isHeard });
      return new pb.CreateResponse().setId(id).setProperties(toStruct(outputs));
    }),
    read: unary(async (request: pb.ReadRequest) => {
      const { id, outputs, inputs } = await handlers.read(request.getUrn(), held(request, request.getInputs()));
      return new pb.ReadResponse().setId(id).setProperties(toStruct(outputs)).setInputs(toStruct(inputs));
    }),
    update: unary(async (request: pb.UpdateRequest) => {
      const outputs = await handlers.update({ ...changeOf(request), ...runOf(request) });
      return new pb.UpdateResponse().setProperties(toStruct(outputs));
    }),
    delete: unary(async (request: pb.DeleteRequest) => {
      await handlers.delete(request.getUrn(), held(request, request.getOldInputs()), request.getTimeout());
      return new emptyPb.Empty();
    }),
    invoke: unary(async (request: pb.InvokeRequest) => {
      const { result, failures } = await handlers.invoke(request.getTok(), fromStruct(request.getArgs()));
      return new pb.InvokeResponse().setReturn(toStruct(result)).setFailuresList(failuresOf(failures));
    }),
    cancel: unary(() => {
      session.cancel();
      return new emptyPb.Empty();
    }),
  };
}

const runOf = (request: pb.CreateRequest | pb.UpdateRequest) => ({
  preview: request.getPreview(),
  timeout: request.getTimeout(),
});

const changeOf = (request: pb.DiffRequest | pb.UpdateRequest): ChangeRequest => ({
  urn: request.getUrn(),
  id: request.getId(),
  olds: fromStruct(request.getOlds()),
  oldInputs: fromStruct(request.getOldInputs()),
  news: fromStruct(request.getNews()),
  ignoreChanges: request.getIgnorechangesList(),
});

const failuresOf = (failures: CheckReply["failures"]) =>
  failures.map(({ property, reason }) => new pb.CheckFailure().setProperty(property).setReason(reason));

const checkResponse = ({ inputs, failures }: CheckReply) =>
  new pb.CheckResponse().setInputs(toStruct(inputs)).setFailuresList(failuresOf(failures));

function diffResponse({ changed, changes, deleteFirst }: DiffReply): pb.DiffResponse {
  const { Kind } = pb.PropertyDiff;
  const inPlace = { add: Kind.ADD, delete: Kind.DELETE, update: Kind.UPDATE };
  const replacing = { add: Kind.ADD_REPLACE, delete: Kind.DELETE_REPLACE, update: Kind.UPDATE_REPLACE };
  const propertiesOf = (some: DiffReply["changes"]) => [...new Set(some.map(({ property }) => property))];
  const response = new pb.DiffResponse()
    .setChanges(changed ? pb.DiffResponse.DiffChanges.DIFF_SOME : pb.DiffResponse.DiffChanges.DIFF_NONE)
    .setDiffsList(propertiesOf(changes))
    .setReplacesList(propertiesOf(changes.filter(({ replaces }) => replaces)))
    .setDeletebeforereplace(deleteFirst)
    .setHasdetaileddiff(true);
  for (const { path, kind, replaces, edited } of changes) {
    const diff = new pb.PropertyDiff().setKind((replaces ? replacing : inPlace)[kind]).setInputdiff(edited);
    response.getDetaileddiffMap().set(path, diff);
  }
  return response;
}

function statusOf(cause: unknown): Partial<grpc.StatusObject> {
  const status = { code: grpc.status.UNKNOWN, details: messageOf(cause) };
  if (!(cause instanceof Refusal) || !cause.partial) return status;
  const { id, outputs, inputs } = cause.partial;
  const partial = new pb.ErrorResourceInitFailed()
    .setId(id)
    .setProperties(toStruct(outputs))
    .setInputs(toStruct(inputs))
    .setReasonsList([status.details]);
  const packed = new anyPb.Any();
  packed.pack(partial.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
  const rich = new statusPb.Status().setCode(status.code).setMessage(status.details).setDetailsList([packed]);
  const metadata = new grpc.Metadata();
  metadata.add("grpc-status-details-bin", Buffer.from(rich.serializeBinary()));
  return { ...status, metadata };
}
