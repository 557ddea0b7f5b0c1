// The methods that Steady knows nothing of: functions, ephemeral resources, lists, actions and whatever comes next.
import type { Fallback } from "../plugin/grpc.ts";
import { decodeMessage, encodeMessage } from "../wire/protobuf.ts";
import { pathOf } from "../wire/service.ts";
import type { Upstream } from "./upstream.ts";

/** The request as the upstream needs it, and what to do with each reply. */
type Edit = [request: Uint8Array, editReply: (reply: Uint8Array) => Uint8Array];

/** It needs every type's declaration. */
const ownArguments = () => import("./own-arguments.ts");

export function relay(upstream: Upstream, capped: readonly string[]): Fallback {
  const unedited = (request: Uint8Array): Edit => [request, (reply) => reply];

  async function list(request: Uint8Array): Promise<Edit> {
    const { typeName = "" } = decodeMessage("ListRequest", request);
    if (!capped.includes(typeName)) return unedited(request);
    const { putOwn } = await ownArguments();
    const editEvent = (bytes: Uint8Array) => {
      const event = decodeMessage("ListEvent", bytes, true);
      return encodeMessage("ListEvent", { ...event, state: putOwn(typeName, event.state) });
    };
    return [request, editEvent];
  }

  async function generateConfig(bytes: Uint8Array): Promise<Edit> {
    const request = decodeMessage("GenerateConfigRequest", bytes, true);
    if (!capped.includes(request.typeName ?? "")) return unedited(bytes);
    const { putOwn, takeOwn } = await ownArguments();
    const { rest: state, own } = takeOwn(request.typeName, request.state);
    const editReply = (encoded: Uint8Array) => {
      const reply = decodeMessage("GenerateConfigReply", encoded, true);
      return encodeMessage("GenerateConfigReply", { ...reply, config: putOwn(request.typeName, reply.config, own) });
    };
    return [encodeMessage("GenerateConfigRequest", { ...request, state }), editReply];
  }

  const edits = new Map([
    [pathOf("ListResource"), list],
    [pathOf("GenerateResourceConfig"), generateConfig],
  ]);
  return (path) => {
    if (!path.startsWith(pathOf(""))) return undefined;
    return async (bytes, send, { signal }) => {
      const [request, editReply] = await (edits.get(path) ?? unedited)(bytes);
      let failure: unknown;
      const receive = (reply: Uint8Array) => {
        try {
          if (!failure) send(editReply(reply));
        } catch (cause) {
          failure = cause;
        }
      };
      await upstream.stream(path, request, receive, signal);
      if (failure) throw failure;
    };
  };
}
