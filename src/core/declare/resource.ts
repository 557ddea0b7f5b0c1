import type { Loss } from "../cost/loss.ts";
import type { Diagnostic } from "../diagnostic.ts";
import type { Stop } from "../memory.ts";
import type { Blocker, Use } from "../relations/relation.ts";
import type { CommandResult } from "../run/ports.ts";
import type { Answer, Site } from "../scope.ts";
import type { Attributes, FieldPath, JsonObject } from "../value.ts";
import type { Basis } from "./basis.ts";
import type { Fields } from "./field.ts";
import type { Call } from "./method.ts";
import type { Rollout } from "./rollout.ts";
import type { Swap } from "./swap.ts";
import type { Work } from "./work.ts";

// `S` is the type of a resource's state, and `Api` that of its API object. The planner and the front ends use the defaults.

/** Anything with a schema: a resource, a data source or the provider. */
export interface Declaration<S = Attributes> {
  /** The Terraform type name. */
  type: string;
  doc: string;
  fields: Fields;
  /** Rules that span fields. The config may hold unknown values. */
  check?: (config: S) => Diagnostic[];
}

export interface Reader {
  defaults: Attributes;
  /** False where a read may come from a cache, as in a refresh. Then the order of reads proves nothing. */
  readonly fresh?: boolean;
  get(address: string): Promise<Answer>;
  warn(diagnostic: Diagnostic): void;
}

/** What a readiness check may do. */
export interface Prober extends Reader {
  /** A read that the API takes as a POST. */
  query(address: string, body: JsonObject): Promise<Answer>;
  hasProgram(program: string): boolean;
  runCommand(command: readonly string[], variables: Record<string, string>, limitMs: number): Promise<CommandResult>;
  /** The time between two questions: the provider's setting, or else the usual one. */
  pollIntervalMs(usualMs: number): number;
}

/** What a step of several requests may do. */
export interface Actor extends Reader, Pick<Prober, "query"> {
  /** Returns when the call's operation has succeeded. */
  send(call: Call<unknown>): Promise<void>;
  sleep(ms: number): Promise<void>;
}

export interface DataSource<S = Attributes, Api = JsonObject> extends Declaration<S> {
  /** The API object that the fields read. Throws if there is none. */
  find: (config: S, reader: Reader) => Promise<Api>;
}

/** What every resource has: a name, and ways to read, create and delete it. Its fields say how it is updated. */
export interface Resource<S = Attributes, Api = JsonObject> extends Declaration<S>, Capabilities<S, Api> {
  /** What messages call it: "VM". */
  noun: string;
  /** The incumbent's schema version. */
  version: number;
  /** The forms of an import id, with `{field}` for each part. Gaps are filled from the fields' defaults. */
  importIds: readonly string[];
  /** The object's id, which import accepts. */
  id: (value: S) => string;
  /** How messages name one object: `"web" in us-central1-a`. */
  label: (value: S) => string;
  /** The API address that its calls go to. */
  address: (value: S) => string;
  /** The API object that the fields read, or undefined if it is gone. Keys that start with `$` are our additions. */
  observe: (value: S, reader: Reader) => Promise<Api | undefined>;
  /** `config` has the spellings that a plan tidies away. */
  create: (work: Work<S, Api>, config: S) => Call<unknown>;
  /** The steps that delete it, each with what it loses. The last one deletes. */
  remove: (work: RemovalWork<S>) => Call<S>[];
}

/** What only some resources have. */
export interface Capabilities<S, Api> {
  /** The version of the incumbent's resource identity. Its attributes are the parts of `importIds[0]`. */
  identityVersion?: number;
  /** The release of the incumbent that added the identity, if Steady shares state with releases before it. */
  identitySince?: string;
  /** Values made up for a create, such as a name from a prefix, new on each call. Undefined if the plan has them all. */
  generate?: (planned: S) => Partial<S> | undefined;
  /** Rules that need the plan. `prior` is null for a create. */
  checkPlan?: (planned: Site<S>, prior: S | null) => Diagnostic[];
  /** What the plans of its dependants may learn of it before it exists. This goes into a file, so it holds no secret. */
  preview?: (request: Api, unknown: readonly Unresolved[], planned: Site<S>, config: S) => unknown;
  basis?: Basis<S>;
  /** The other types of the same kind of object, whose state `moved` may give it, without the attributes in `drops`. */
  movesFrom?: Readonly<Record<string, { version: number; drops?: readonly string[] }>>;
  /** What its create cannot carry is set afterwards at any level, since nothing runs on it yet. */
  createsInSteps?: true;
  /** What the plans of its dependants may count on once its own is applied. Like a `preview`, it holds no secret. */
  outlook?: (planned: S) => unknown;
  /** The id of the object whose delete takes it along. Unlike a `parent`, that does not make its siblings take turns. */
  livesIn?: (value: S) => string;
  /** The fields that also show what another field, another resource or the server manages. */
  mirrors?: readonly (keyof S & string)[];
  /** The address of a create that another provider left running, if its state names one. */
  pendingCreate?: (stored: S) => string | undefined;
  /** The addresses that its plan is likely to look up, if another provider has stored it. Anyone may read them. */
  likelyLookUps?: (stored: S) => string[];
  deletion?: Deletion<S>;
  replacement?: Replacement<S>;
  relations?: Relations<S>;
  power?: Power<S, Api>;
  members?: Members<S>;
  rollout?: Rollout<S, Api>;
  swap?: Swap<S, Api>;
  /** A read may show a value whose update failed, so such an update is sent again. The plan shows that in this output. */
  resendsFailedUpdates?: { progressField: keyof S & string };
}

/** A value that the config supplies only at apply time. */
export interface Unresolved {
  path: FieldPath;
  /** The key of the API's object that it goes under, unless a function writes it or nothing does. */
  property?: string;
}

export interface Deletion<S> {
  /** The output that tells an object from an earlier one of the same name. */
  birthField?: keyof S & string;
  /** Why the object may not be deleted. */
  protection?: (state: S) => string | undefined;
  /** Settings that make its delete safer. A replacement under the same name obeys those that only its config has yet. */
  precautions?: readonly (keyof S & string)[];
  /** The other objects that stand in the way. */
  blockers?: (work: RemovalWork<S>) => Blocker[];
  /** The ids of the objects that the API would delete along with it, as far as its state shows. */
  autoDeletes?: (state: S) => string[];
}

export interface Replacement<S> {
  /** Nothing runs on the object and it stores nothing, so a replacement costs only what the steps of its delete do. */
  isHarmless?: true;
  /** Further reasons why the new object could not be created once the old one is gone, with these losses. */
  check?: (planned: Site<S>, losses: readonly Loss[]) => Diagnostic[];
  /** Sentences for the warning that `config` replaces it. */
  advise?: (old: Site<S>, config: S) => string[];
  /** How to keep what goes away with the object, if the new one needs that. */
  keepAdvice?: string;
}

/** For an object that runs others, as a managed group does. An update's cost is theirs, and goes on after its calls. */
export interface Members<S> {
  /** Whether a create or an update to this state waits for them. */
  isAwaited: (state: S) => boolean;
  /** What they have yet to reach, by a fresh read. Undefined once there is nothing to wait for. */
  pending: (state: S, reader: Reader) => Promise<string | undefined>;
  /** After a wait that failed: sentences on what ails them, and whether it is sure that none is of any use. */
  examine: (state: S, reader: Reader) => Promise<{ troubles: string[]; isNoneUp: boolean }>;
}

export interface Relations<S> {
  /** What a state or a config uses of other objects. It leaves out what is not known yet. */
  uses: (value: Site<S>) => Use[];
  /** The list whose entries attach other objects. Deleting such an object takes its entry away. */
  links?: {
    field: keyof S & string;
    /** What an entry that is attached again takes over from the old one, unless the config sets it. */
    kept: readonly string[];
  };
  /** The id of the object that it is a part of, and that it cannot outlive. */
  parent?: (value: S) => string;
}

/** What the rest of the config says of other objects. */
export interface Claims {
  /** Whether a resource manages the object. Only a `patient` caller waits for the engine to get to it. */
  isManaged(id: string, patient: boolean): boolean;
  /** Whether the config of the object `by` itself asks for `key`. */
  isWanted(by: string, key: string): boolean;
}

/** What a delete builds its calls from. `have` is the object as last read. */
export interface RemovalWork<S = Attributes> extends Claims {
  address: string;
  have: S;
  site: Site<S>;
}

export type PowerState = "running" | "stopped" | "suspended";

/** For objects that must be stopped for `restart` changes. */
export interface Power<S = Attributes, Api = JsonObject> {
  /** The state that it is in, or on its way to. */
  state: (value: S) => PowerState;
  isChanging: (value: S) => boolean;
  /** The state that the config asks for, and the field that does so. */
  wanted: (value: S) => PowerState | undefined;
  field: keyof S & string;
  /** The output that shows the state. A plan that only starts the object shows it as unknown. */
  progressField: keyof S & string;
  calls: (from: PowerState, to: PowerState, work: Work<S, Api>) => Call<unknown>[];
  /** Why it may not be stopped for an update. */
  forbidsRestart: (value: S) => string | undefined;
  /** What to remember of a stop that we make of `live`, in case nothing else can tell later. */
  ownStop: (live: Api) => Stop;
  /** Who stopped it, if it is stopped. `known` spares a second inquiry into the same stop. */
  lastStop: (live: Api, known: Stop | undefined, reader: Reader) => Promise<Stop | undefined>;
}

export const describe = (resource: Resource, value: Attributes): string => `${resource.noun} ${resource.label(value)}`;

/** The output to plan as unknown when there is work that no other field shows. */
export const progressFieldOf = ({ power, resendsFailedUpdates }: Resource): string | undefined =>
  (power ?? resendsFailedUpdates)?.progressField;
