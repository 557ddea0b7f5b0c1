// The engine plans a template before the groups that use it, and a group before its per-instance configs. Each leaves
// a note for those, in a file, since they may be served by another provider block and so by another process.
import type { Difference } from "../../parts/group/action.ts";
import type { Host } from "../../parts/group/member.ts";
import { openLines } from "../board.ts";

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
