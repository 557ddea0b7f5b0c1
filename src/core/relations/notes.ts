// What the calls of one run tell each other. An engine asks about one object at a time, so this is the only way to
// learn what its config says of the others. A note can forbid or add work. It never stands in for a read.
import type { Subject } from "../cost/verdict.ts";
import type { Diagnostic } from "../diagnostic.ts";
import type { Outgoing } from "../memory.ts";
import type { Preview } from "../scope.ts";
import type { Json } from "../value.ts";
import { type Keeper, KeptGroups, type Overdraft } from "./kept-groups.ts";
import { addTo } from "./multimap.ts";
import type { Blocker, Effect } from "./relation.ts";

/** An object whose deletion is planned, or done. */
export interface Removal {
  id: string;
  title: string;
  /** The id of its replacement, which is empty if that is not known yet. Absent if there is none. */
  successor?: string;
  /** What its replacement is to have for itself, each by `claimOf`. */
  wants?: string[];
  /** The engine asks for it, and no edited argument does. */
  requested?: boolean;
  /** It is sure to be deleted before its replacement is there. Known only if some blocker `follows`. */
  goesFirst?: boolean;
  /** Whether the caps of its neighbours govern it. */
  capped: boolean;
  effects: Effect[];
  blockers: Blocker[];
  /** The keys of the rollout groups that lose a running member by it. */
  groups?: string[];
  /** The apply has begun the delete, so it is too late to forbid it. */
  begun?: boolean;
}

/** An object that has been planned, and is not to be deleted. */
export interface Staying {
  subject: Subject;
  /** The keys of what its config uses. */
  wants: string[];
  /** The keys of what it uses now and gives up. */
  drops: string[];
}

/** A replacement's need for what another object has. It was let pass, as that object had had no plan yet. */
export interface HandOver {
  /** The key under which the holder has it. */
  key: string;
  /** By `claimOf`. */
  claim: string;
  /** What the plan fails with, if the holder keeps it. */
  refusal: Diagnostic;
}

/** What the other provider configurations of the run, each a process of its own, must learn too. */
export type Bulletin =
  | { removal: Removal }
  | { stays: string }
  | { preview: Preview }
  | { casualty: string }
  | { keeps: Keeper }
  | { discards: { id: string; by: string } };

export interface Board {
  post(bulletin: Bulletin): void;
  /** What others have posted since the last call. */
  news(): Bulletin[];
  /** Unlike a bulletin, this outlasts the engine's process, for the apply of a saved plan. It is handed out once. */
  keep?(key: string, value: Json): void;
  take?(key: string): Json | undefined;
}

const NO_BOARD: Board = { post() {}, news: () => [] };

export class Notes {
  /** If so, this process makes a plan. One that applies is asked for no read. */
  hasRefreshed = false;
  /** The objects that a refresh has shown. The value is kept until their plan, as a tainted one gets none. */
  private readonly refreshed = new Map<string, Outgoing | undefined>();
  private readonly staying = new Map<string, Staying>();
  private readonly created = new Set<string>();
  private readonly removals = new Map<string, Removal>();
  /** The ids of the removals that affect each neighbour. */
  private readonly affecting = new Map<string, Set<string>>();
  private readonly previews = new Map<string, Preview>();
  private readonly kept = new KeptGroups({
    of: (id) => this.removals.get(id),
    affecting: (id) => this.knownToAffect(id),
  });
  private readonly discarded = new Map<string, string>();
  private readonly children = new Map<string, string>();
  /** By holder, and then by the replacement that waits. */
  private readonly handOvers = new Map<string, Map<string, HandOver>>();
  private casualty: string | undefined;
  private deletes = 0;

  /**
   * `hasTriggers` says whether the config may have the engine replace an object that its plan shows as staying, and
   * `deletesFirst` whether it is sure to have an object of a type deleted before its replacement is created.
   */
  constructor(
    readonly board = NO_BOARD,
    readonly hasTriggers = () => false,
    readonly deletesFirst = (_type: string) => false,
  ) {}

  /** `outgoing` is absent if the object is gone. */
  noteRefresh(outgoing: Outgoing | undefined): void {
    this.hasRefreshed = true;
    if (!outgoing) return;
    this.noteHeld(outgoing.id);
    this.refreshed.set(outgoing.id, outgoing);
  }

  noteStaying(id: string, staying: Staying): void {
    this.noteHeld(id);
    this.staying.set(id, staying);
  }

  noteCreate(id: string): void {
    this.created.add(id);
  }

  noteRemoval(removal: Removal): void {
    if (JSON.stringify(this.removalOf(removal.id)) !== JSON.stringify(removal)) this.publish({ removal });
  }

  notePreview(preview: Preview): void {
    if (JSON.stringify(this.previewOf(preview.key)) !== JSON.stringify(preview)) this.publish({ preview });
  }

  previewOf(id: string): Preview | undefined {
    this.catchUp();
    return this.previews.get(id);
  }

  noteKeeper(keeper: Keeper): void {
    this.publish({ keeps: keeper });
  }

  /** With the rules of the member whose budget is the smallest. */
  keptGroup(key: string): Keeper | undefined {
    this.catchUp();
    return this.kept.get(key);
  }

  /** The groups that lose more members at once than their budget allows. */
  overdrafts(asker: string): Overdraft[] {
    this.catchUp();
    return this.kept.overdrafts(asker);
  }

  /** A swap deletes the object `id`, which its plan took to have no resource. */
  noteDiscard(id: string, by: string): void {
    this.publish({ discards: { id, by } });
  }

  discarderOf(id: string): string | undefined {
    this.catchUp();
    return this.discarded.get(id);
  }

  /** A block in the config of `holder` declares the object `id`. */
  noteChild(id: string, holder: string): void {
    this.children.set(id, holder);
  }

  holderOfChild(id: string): string | undefined {
    return this.children.get(id);
  }

  noteHandOver(holder: string, taker: string, handOver: HandOver): void {
    const awaited = this.handOvers.get(holder) ?? new Map();
    this.handOvers.set(holder, awaited.set(`${taker} ${handOver.key}`, handOver));
  }

  handOversFrom(holder: string): HandOver[] {
    return [...(this.handOvers.get(holder)?.values() ?? [])];
  }

  noteCasualty(title: string): void {
    this.publish({ casualty: title });
  }

  /** Returns how many deletes this process has announced, this one included. */
  countDelete(): number {
    return ++this.deletes;
  }

  /** A stored object that was refreshed, and has had no plan since. */
  unplanned(id: string): Outgoing | undefined {
    return this.refreshed.get(id);
  }

  stayingOf(id: string): Staying | undefined {
    return this.staying.get(id);
  }

  isCreated(id: string): boolean {
    return this.created.has(id);
  }

  removalOf(id: string): Removal | undefined {
    this.catchUp();
    return this.removals.get(id);
  }

  /** Whether a resource of this run's config or state manages the object. */
  isManaged(id: string): boolean {
    return this.refreshed.has(id) || this.staying.has(id) || this.created.has(id) || this.removalOf(id) !== undefined;
  }

  isPlanned(id: string): boolean {
    return this.staying.has(id) || this.removalOf(id) !== undefined;
  }

  removalsAffecting(id: string): Removal[] {
    this.catchUp();
    return this.knownToAffect(id);
  }

  /** The object that this run stopped and could not start again. */
  firstCasualty(): string | undefined {
    this.catchUp();
    return this.casualty;
  }

  private knownToAffect(id: string): Removal[] {
    return [...(this.affecting.get(id) ?? [])].flatMap((other) => this.removals.get(other) ?? []);
  }

  private withdraw(id: string): void {
    const removal = this.removals.get(id);
    if (removal) this.kept.reconsider(removal);
    this.removals.delete(id);
  }

  /** One engine process may plan several times, as `tofu test` does, so an earlier plan's removal is withdrawn. */
  private noteHeld(id: string): void {
    if (this.refreshed.has(id)) this.refreshed.set(id, undefined);
    if (this.removalOf(id) || this.previews.has(id)) this.publish({ stays: id });
  }

  private publish(bulletin: Bulletin): void {
    this.catchUp();
    this.take(bulletin);
    this.board.post(bulletin);
  }

  private catchUp(): void {
    for (const bulletin of this.board.news()) this.take(bulletin);
  }

  private take(bulletin: Bulletin): void {
    if ("casualty" in bulletin) this.casualty ??= bulletin.casualty;
    else if ("keeps" in bulletin) this.kept.add(bulletin.keeps);
    else if ("discards" in bulletin) this.discarded.set(bulletin.discards.id, bulletin.discards.by);
    else if ("preview" in bulletin) this.previews.set(bulletin.preview.key, bulletin.preview);
    else if ("stays" in bulletin) {
      this.withdraw(bulletin.stays);
      this.previews.delete(bulletin.stays);
    } else {
      const { id, effects, blockers } = bulletin.removal;
      this.withdraw(id);
      this.removals.set(id, bulletin.removal);
      this.kept.reconsider(bulletin.removal);
      this.staying.delete(id);
      if (this.refreshed.has(id)) this.refreshed.set(id, undefined);
      for (const other of [...effects.map(({ on }) => on.id), ...blockers.map(({ by }) => by.id)]) {
        addTo(this.affecting, other, id);
      }
    }
  }
}
