import type { Call } from "../../core/declare/method.ts";
import { Failure } from "../../core/diagnostic.ts";
import type { Trace, Watch } from "../../core/run/ports.ts";
import { asList, asObject, type JsonObject, textAt } from "../../core/value.ts";
import { filtered, path } from "../address.ts";
import type { Client } from "./client.ts";
import { computeFailure, describeReply, gapsIn } from "./errors.ts";

/** How one API runs long work. */
export interface Operations {
  /** The query that makes a repeated call harmless. */
  idempotency(requestId: string): Record<string, string>;
  /** The address of the operation that `call` started. */
  addressOf(call: Call, operation: JsonObject): string;
  /** `first` is the operation as the call returned it, if this process saw that. */
  wait(address: string, first: JsonObject | undefined, watch: Watch): Promise<void>;
  trace(call: Call, requestId: string, watch: Watch): Promise<Trace | undefined>;
}

const WAIT_HOLDS_MS = 120_000;
/** `wait` may return at once, unfinished. This keeps that from becoming a busy loop. */
const SHORTEST_ROUND_MS = 250;

/** Operations live in the zone or region of the object that they change. */
export const operationsOf = (address: string): string =>
  `${/^compute\/projects\/[^/]+\/(?:global|(?:zones|regions)\/[^/]+)/.exec(address)?.[0]}/operations`;

export function computeOperations(client: Client): Operations {
  const addressOf = (call: Call, operation: JsonObject) =>
    operationsOf(call.address) + path`/${textAt(operation, "name")}`;
  return {
    idempotency: (requestId) => ({ requestId }),
    addressOf,

    async wait(address, first, { signal }) {
      const request = { verb: "POST", address: `${address}/wait`, holdsMs: WAIT_HOLDS_MS };
      let operation = first;
      while (operation?.status !== "DONE") {
        const started = Date.now();
        const reply = await client.poll(request, operation !== undefined, signal);
        if (reply.status !== 200) throw new Failure("lost", `Could not follow the operation: ${describeReply(reply)}`);
        operation = reply.body;
        const rest = (client.pollIntervalMs ?? SHORTEST_ROUND_MS) - (Date.now() - started);
        if (operation.status !== "DONE" && rest > 0) await client.pause(rest, signal);
      }
      const failure = computeFailure(operation);
      if (failure) throw failure;
    },

    async trace(call, requestId, { signal }) {
      const address = filtered(operationsOf(call.address), "clientOperationId", requestId);
      for (let query = {}; ; ) {
        const reply = await client.list({ verb: "GET", address, query }, signal);
        const problem = reply.status === 200 ? gapsIn(reply) : describeReply(reply);
        if (problem) throw new Failure("lost", `Could not list operations: ${problem}`);
        const items = asList(reply.body.items).map((item) => asObject(item));
        const operation = items.find(({ clientOperationId }) => clientOperationId === requestId);
        if (operation) {
          const { targetId } = operation;
          return { operation: addressOf(call, operation), made: ({ id }) => id !== undefined && id === targetId };
        }
        if (!reply.body.nextPageToken) return undefined;
        query = { pageToken: textAt(reply.body, "nextPageToken") };
      }
    },
  };
}
