// Tells the guard what the replacement of a template changes, and what an update leaves of a group.

import { type Attributes, asObject, at, equal, hasUnknown, type Json } from "../../core/value.ts";
import type { GroupNotes } from "../../provider/incumbent/group-notes.ts";
import { hostOf } from "../../provider/incumbent/groups.ts";
import { groupKey, keyOfTemplate } from "../../provider/incumbent/neighbours.ts";
import { differenceOfTemplates } from "../../provider/incumbent/template-values.ts";
import { parseJson } from "../wire/json.ts";
import { open } from "./packed.ts";
import { delegating, type ResourceHandlers } from "./resource-handlers.ts";

const KEY = "steady_template";

function takeMark(bytes: Uint8Array | undefined): { rest: Uint8Array | undefined; key?: Json } {
  if (!bytes || !Buffer.from(bytes).includes(KEY)) return { rest: bytes };
  const { [KEY]: key, ...rest } = asObject(parseJson(bytes) as Json);
  return { rest: Object.keys(rest).length > 0 ? Buffer.from(JSON.stringify(rest)) : undefined, key };
}

function putMark(bytes: Uint8Array | undefined, key: string): Uint8Array {
  return Buffer.from(JSON.stringify({ ...asObject(bytes?.length ? (parseJson(bytes) as Json) : null), [KEY]: key }));
}

/** Notes each update of a group for its per-instance configs, whoever plans it. */
export const notingGroups = (inner: ResourceHandlers, notes: GroupNotes): ResourceHandlers => ({
  ...delegating(() => inner),
  async PlanResourceChange(request) {
    const reply = await inner.PlanResourceChange(request);
    const [prior, planned] = [open(request.prior), open(reply.planned)];
    if (prior)
      notes.post({
        key: groupKey(prior),
        host: planned && !equal(prior, planned) ? hostOf(prior, planned) : undefined,
      });
    return reply;
  },
});

/**
 * Notes what each replacement of a template changes, whoever plans it. Only the second plan call of a replacement
 * shows the new template as it will be made, and it shows no old one. So the first marks the private bytes, which the
 * engine hands to the second. The mark is never stored.
 */
export function notingTemplates(inner: ResourceHandlers, notes: GroupNotes): ResourceHandlers {
  const olds = new Map<Json | undefined, Attributes>();
  return {
    ...delegating(() => inner),
    ReadResource: (request) => inner.ReadResource({ ...request, private: takeMark(request.private).rest }),
    ApplyResourceChange: (request) =>
      inner.ApplyResourceChange({ ...request, private: takeMark(request.private).rest }),

    async PlanResourceChange(request) {
      const { rest, key: mark } = takeMark(request.private);
      const reply = await inner.PlanResourceChange({ ...request, private: rest });
      const [prior, planned, old] = [open(request.prior), open(reply.planned), olds.get(mark)];
      if (prior && planned) {
        const key = keyOfTemplate(prior);
        olds.set(key, prior);
        notes.post({ key });
        return { ...reply, private: putMark(reply.private, key) };
      }
      if (old && planned) {
        const config = open(request.config);
        const difference = differenceOfTemplates(old, planned, (path) => hasUnknown(at(config, ...path)));
        notes.post({ key: keyOfTemplate(old), difference });
      }
      return reply;
    },
  };
}
