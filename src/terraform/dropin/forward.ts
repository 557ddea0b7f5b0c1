// Forwards the calls about a resource that has `max_disruption`.
import { hasErrors } from "../../core/diagnostic.ts";
import { validate } from "../../core/validate.ts";
import { equal } from "../../core/value.ts";
import type { Handlers } from "../handlers.ts";
import { encodeDiagnostics } from "../paths.ts";
import type { Session } from "../session.ts";
import { CAP, capFields, open, putCap, takeCap, takeStoredCap } from "./cap.ts";
import { Guard, putHandover, takeHandover } from "./guard.ts";
import { isError, type Upstream } from "./upstream.ts";

export const RESOURCE_METHODS = [
  "ValidateResourceTypeConfig",
  "UpgradeResourceState",
  "MoveResourceState",
  "ReadResource",
  "PlanResourceChange",
  "ApplyResourceChange",
  "ImportResourceState",
] as const;
export type ResourceHandlers = Pick<Handlers, (typeof RESOURCE_METHODS)[number]>;

export function forwarding(upstream: Upstream, session: Session, capped: readonly string[]): ResourceHandlers {
  const guard = () => new Guard(upstream.label, session.runtime);
  return {
    async ValidateResourceTypeConfig(request) {
      const { rest: config, cap } = takeCap(request.config);
      const ours = encodeDiagnostics(capFields, validate({ type: "", doc: "", fields: capFields }, { [CAP]: cap }));
      const reply = await upstream.call("ValidateResourceTypeConfig", { ...request, config });
      return { ...reply, diagnostics: [...ours, ...(reply.diagnostics ?? [])] };
    },

    async UpgradeResourceState(request) {
      const { rest: stored, cap } = takeStoredCap(request.stored);
      const reply = await upstream.call("UpgradeResourceState", { ...request, stored });
      return { ...reply, state: putCap(reply.state, cap) };
    },

    async MoveResourceState(request) {
      const { rest: stored, cap } = takeStoredCap(request.stored);
      const reply = await upstream.call("MoveResourceState", { ...request, stored });
      return { ...reply, state: putCap(reply.state, cap) };
    },

    async ReadResource(request) {
      // Even if Steady reads nothing itself, this process makes a plan.
      session.runtime.notes.hasRefreshed = true;
      const { rest: state, cap } = takeCap(request.state);
      const reply = await upstream.call("ReadResource", {
        ...request,
        state,
        private: takeHandover(request.private).rest,
      });
      return { ...reply, state: putCap(reply.state, cap) };
    },

    async PlanResourceChange(request) {
      const { rest: config, cap } = takeCap(request.config);
      const [{ rest: prior, cap: storedCap }, { rest: proposed }] = [takeCap(request.prior), takeCap(request.proposed)];
      const { rest: bytes, handover } = takeHandover(request.private);
      const reply = await upstream.call("PlanResourceChange", { ...request, prior, proposed, config, private: bytes });
      const { diagnostics = [], replace = [] } = reply;
      const planned = open(reply.planned);
      const change = { type: request.typeName ?? "", prior: open(prior), planned, replace, handover };
      const isSecondCall = !change.prior && handover !== undefined;
      const ours = diagnostics.some(isError) ? undefined : guard().plan({ ...change, cap: planned ? cap : storedCap });
      return {
        ...reply,
        planned: putCap(reply.planned, cap),
        private: putHandover(reply.private, ours?.handover),
        diagnostics: [...diagnostics, ...encodeDiagnostics({}, session.passOn(ours?.diagnostics ?? [], isSecondCall))],
      };
    },

    async ApplyResourceChange(given) {
      session.runtime.activity.hasApplied = true;
      const { rest: bytes, handover } = takeHandover(given.private);
      const request = { ...given, private: bytes };
      const [prior, planned] = [takeCap(request.prior), takeCap(request.planned)];
      const before = open(prior.rest);
      if (before && prior.cap !== planned.cap && equal(before, open(planned.rest))) {
        // Only the cap changes. The upstream planned nothing, and its update might still make calls.
        return { state: request.planned, private: request.private, identity: request.identity, legacyTypeSystem: true };
      }
      const verdict =
        before && !open(planned.rest) ? guard().checkDelete(request.typeName ?? "", before, prior.cap, handover) : [];
      const ours = encodeDiagnostics({}, verdict);
      if (hasErrors(verdict))
        return { state: request.prior, private: bytes, identity: request.identity, diagnostics: ours };
      const config = takeCap(request.config).rest;
      const reply = await upstream.call("ApplyResourceChange", {
        ...request,
        prior: prior.rest,
        planned: planned.rest,
        config,
      });
      if (!open(planned.rest)) upstream.hasDeleted = true;
      // A destroy that fails gives the object back.
      const state = putCap(reply.state, open(planned.rest) ? planned.cap : prior.cap);
      return { ...reply, state, diagnostics: [...ours, ...(reply.diagnostics ?? [])] };
    },

    async ImportResourceState(request) {
      const reply = await upstream.call("ImportResourceState", request);
      const objects = reply.objects?.map((object) =>
        capped.includes(object.typeName ?? "") ? { ...object, state: putCap(object.state, null) } : object,
      );
      return { ...reply, objects };
    },
  };
}
