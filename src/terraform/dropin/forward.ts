// Forwards the calls about a resource that has Steady's own arguments.
import { hasErrors } from "../../core/diagnostic.ts";
import { propose } from "../../core/plan/propose.ts";
import { validate } from "../../core/validate.ts";
import { type Attributes, equal, hasUnknown } from "../../core/value.ts";
import { GroupLookups } from "../../provider/incumbent/group-lookups.ts";
import type { GroupNotes } from "../../provider/incumbent/group-notes.ts";
import { offlineWorld } from "../../provider/offline.ts";
import { toCore } from "../../provider/plan-values.ts";
import { encodeDiagnostics } from "../paths.ts";
import type { Session } from "../session.ts";
import { decodePath, Guard, putHandover, takeHandover } from "./guard.ts";
import { ownFieldsOf, putOwn, takeOwn, takeStoredOwn } from "./own-arguments.ts";
import { open } from "./packed.ts";
import type { ResourceHandlers } from "./resource-handlers.ts";
import { isError, type Upstream } from "./upstream.ts";

/** Steady stores a block with its defaults filled in. The config's shorter form of the same is no change. */
function keepingSpelling(type: string, given: Attributes, stored: Attributes): Attributes {
  const fields = ownFieldsOf(type);
  const prior = toCore(fields, stored);
  const isSame =
    !hasUnknown(given) && equal(propose(fields, toCore(fields, given), prior, offlineWorld(new Map())).planned, prior);
  return isSame ? { ...given, ...stored } : given;
}

export function forwarding(
  upstream: Upstream,
  session: Session,
  capped: readonly string[],
  notes: GroupNotes,
  mayLookUp: () => boolean,
): ResourceHandlers {
  const lookups = new GroupLookups(notes, () => session.runtime, mayLookUp);
  const guard = () => new Guard(upstream.label, session.runtime);
  return {
    async ValidateResourceTypeConfig(request) {
      const [fields, { rest: config, own }] = [
        ownFieldsOf(request.typeName),
        takeOwn(request.typeName, request.config),
      ];
      const ours = encodeDiagnostics(fields, validate({ type: "", doc: "", fields }, toCore(fields, own)));
      const reply = await upstream.call("ValidateResourceTypeConfig", { ...request, config });
      return { ...reply, diagnostics: [...ours, ...(reply.diagnostics ?? [])] };
    },

    async UpgradeResourceState(request) {
      const { rest: stored, own } = takeStoredOwn(request.stored);
      const reply = await upstream.call("UpgradeResourceState", { ...request, stored });
      return { ...reply, state: putOwn(request.typeName, reply.state, own) };
    },

    async MoveResourceState(request) {
      const { rest: stored, own } = takeStoredOwn(request.stored);
      const reply = await upstream.call("MoveResourceState", { ...request, stored });
      return { ...reply, state: putOwn(request.targetType, reply.state, own) };
    },

    async ReadResource(request) {
      // Even if Steady reads nothing itself, this process makes a plan.
      session.runtime.notes.hasRefreshed = true;
      const { rest: state, own } = takeOwn(request.typeName, request.state);
      const reply = await upstream.call("ReadResource", {
        ...request,
        state,
        private: takeHandover(request.private).rest,
      });
      return { ...reply, state: putOwn(request.typeName, reply.state, own) };
    },

    async PlanResourceChange(request) {
      const { typeName: type = "" } = request;
      const { rest: config, own: given } = takeOwn(type, request.config);
      const [{ rest: prior, own: stored }, { rest: proposed }] = [
        takeOwn(type, request.prior),
        takeOwn(type, request.proposed),
      ];
      const own = keepingSpelling(type, given, stored);
      const { rest: bytes, handover } = takeHandover(request.private);
      const reply = await upstream.call("PlanResourceChange", { ...request, prior, proposed, config, private: bytes });
      const { diagnostics = [], replace = [] } = reply;
      const planned = open(reply.planned);
      const change = { type, prior: open(prior), planned, causes: replace.map(decodePath), handover };
      const isSecondCall = !change.prior && handover !== undefined;
      const ours = diagnostics.some(isError)
        ? undefined
        : guard().plan(
            { ...change, own: planned ? own : stored },
            await lookups.neighboursOf(type, change.prior, planned, change.causes),
          );
      return {
        ...reply,
        planned: putOwn(type, reply.planned, own),
        private: putHandover(reply.private, ours?.handover),
        diagnostics: [...diagnostics, ...encodeDiagnostics({}, session.passOn(ours?.diagnostics ?? [], isSecondCall))],
      };
    },

    async ApplyResourceChange(given) {
      session.runtime.activity.hasApplied = true;
      const { rest: bytes, handover } = takeHandover(given.private);
      const request = { ...given, private: bytes };
      const { typeName: type = "" } = request;
      const [prior, planned] = [takeOwn(type, request.prior), takeOwn(type, request.planned)];
      const before = open(prior.rest);
      if (before && !equal(prior.own, planned.own) && equal(before, open(planned.rest))) {
        // Only Steady's arguments change. The upstream planned nothing, and its update might still make calls.
        return { state: request.planned, private: request.private, identity: request.identity, legacyTypeSystem: true };
      }
      const doomed = open(planned.rest) ? null : before;
      const neighbours = await lookups.neighboursOf(type, doomed, null);
      const verdict = doomed ? guard().checkDelete(type, doomed, prior.own, handover, neighbours) : [];
      const ours = encodeDiagnostics({}, verdict);
      if (hasErrors(verdict))
        return { state: request.prior, private: bytes, identity: request.identity, diagnostics: ours };
      const config = takeOwn(type, request.config).rest;
      const reply = await upstream.call("ApplyResourceChange", {
        ...request,
        prior: prior.rest,
        planned: planned.rest,
        config,
      });
      if (!open(planned.rest)) upstream.hasDeleted = true;
      // A destroy that fails gives the object back.
      const state = putOwn(type, reply.state, open(planned.rest) ? planned.own : prior.own);
      return { ...reply, state, diagnostics: [...ours, ...(reply.diagnostics ?? [])] };
    },

    async ImportResourceState(request) {
      const reply = await upstream.call("ImportResourceState", request);
      const objects = reply.objects?.map((object) =>
        capped.includes(object.typeName ?? "") ? { ...object, state: putOwn(object.typeName, object.state) } : object,
      );
      return { ...reply, objects };
    },
  };
}
