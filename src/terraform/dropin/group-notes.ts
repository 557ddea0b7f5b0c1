// The engine plans a template before the groups that use it, and a group before its per-instance configs. Each leaves
// a note for those, in a file, since they may be served by another provider block and so by another process.
import { type Attributes, asObject, at, hasUnknown, type Json } from "../../core/value.ts";
import type { Difference } from "../../parts/group/action.ts";
import type { Host } from "../../parts/group/member.ts";
import { openLines } from "../../provider/board.ts";
import { keyOfTemplate } from "../../provider/incumbent/neighbours.ts";
import { differenceOfTemplates } from "../../provider/incumbent/template-values.ts";
import { parseJson } from "../wire/json.ts";
import type { ResourceHandlers } from "./forward.ts";
import { open } from "./own-arguments.ts";

/** It holds none of a template's values, which may be secret. Without a finding, it withdraws an earlier note. */
interface Note {
  key: string;
  /** What a template's replacement changes. */
  difference?: Difference;
  /** A group, as its update leaves it. */
  host?: Host;
}

export class GroupNotes {
  private readonly notes = new Map<string, Note>();
  private readonly lines: ReturnType<typeof openLines<Note>>;

  constructor(folder: string) {
    this.lines = openLines<Note>(folder, "groups");
  }

  of(key: string): Note | undefined {
    for (const { body } of this.lines.news()) this.notes.set(body.key, body);
    return this.notes.get(key);
  }

  post(note: Note): void {
    if (JSON.stringify(this.of(note.key) ?? { key: note.key }) === JSON.stringify(note)) return;
    this.notes.set(note.key, note);
    this.lines.append(note);
  }
}

const KEY = "steady_template";

function takeMark(bytes: Uint8Array | undefined): { rest: Uint8Array | undefined; key?: Json } {
  if (!bytes || !Buffer.from(bytes).includes(KEY)) return { rest: bytes };
  const { [KEY]: key, ...rest } = asObject(parseJson(bytes) as Json);
  return { rest: Object.keys(rest).length > 0 ? Buffer.from(JSON.stringify(rest)) : undefined, key };
}

function putMark(bytes: Uint8Array | undefined, key: string): Uint8Array {
  return Buffer.from(JSON.stringify({ ...asObject(bytes?.length ? (parseJson(bytes) as Json) : null), [KEY]: key }));
}

/**
 * Notes what each replacement of a template changes, whoever plans it. Only the second plan call of a replacement
 * shows the new template as it will be made, and it shows no old one. So the first marks the private bytes, which the
 * engine hands to the second. The mark is never stored.
 */
export function notingTemplates(inner: ResourceHandlers, notes: GroupNotes): ResourceHandlers {
  const olds = new Map<Json | undefined, Attributes>();
  return {
    ValidateResourceTypeConfig: (request) => inner.ValidateResourceTypeConfig(request),
    UpgradeResourceState: (request) => inner.UpgradeResourceState(request),
    MoveResourceState: (request) => inner.MoveResourceState(request),
    ImportResourceState: (request) => inner.ImportResourceState(request),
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
