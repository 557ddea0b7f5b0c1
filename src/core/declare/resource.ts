import type { Loss } from "../cost/loss.ts";
import type { Diagnostic } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import type { Blocker, Links, Use } from "../relations/relation.ts";
import type { Answer, Scope } from "../scope.ts";
import type { Attributes, JsonObject } from "../value.ts";
import type { Fields } from "./field.ts";
import type { Call, Work } from "./method.ts";

/** Anything with a schema: a resource, a data source or the provider. */
export interface Declaration {
  /** The Terraform type name. */
  type: string;
  doc: string;
  fields: Fields;
  /** Rules that span fields. The config may hold unknown values. */
  check?(config: Attributes): Diagnostic[];
}

export interface Reader {
  defaults: Attributes;
  get(address: string): Promise<Answer>;
  warn(diagnostic: Diagnostic): void;
}

export interface DataSource extends Declaration {
  /** The API object that the fields read. Throws if there is none. */
  find(config: Attributes, reader: Reader): Promise<JsonObject>;
}

/** What the rest of the config says of other objects. */
export interface Claims {
  /** Whether a resource manages the object. Only a `patient` caller waits for the engine to get to it. */
  isManaged(id: string, patient: boolean): boolean;
  /** Whether the config of the object `by` itself asks for `key`. */
  isWanted(by: string, key: string): boolean;
}

/** What a delete builds its calls from. `have` is the object as last read. */
export interface RemovalWork extends Pick<Work, "address" | "have" | "scope">, Claims {}

export interface Resource extends Declaration {
  /** What messages call it: "VM". */
  noun: string;
  /** The incumbent's schema version. */
  version: number;
  /** The version of the incumbent's resource identity, if it has one. Its attributes are the parts of `importIds[0]`. */
  identityVersion?: number;
  /** The forms of an import id, with `{field}` for each part. Gaps are filled from the fields' defaults. */
  importIds: readonly string[];
  /** The object's id, which import accepts. */
  id(value: Attributes): string;
  /** How messages name one object: `"web" in us-central1-a`. */
  label(value: Attributes): string;
  /** The API address that its calls go to. Work on one address takes turns. */
  address(value: Attributes): string;
  /** The API object that the fields read, or undefined if it is gone. Keys that start with `$` are our additions. */
  observe(value: Attributes, reader: Reader): Promise<JsonObject | undefined>;
  /** Values made up for a create, such as a name from a prefix, new on each call. Undefined if the plan has them all. */
  generate?(planned: Attributes): Attributes | undefined;
  create(work: Work): Call;
  /** The steps that delete it, each with what it loses. The last one deletes. */
  remove(work: RemovalWork): Call[];
  /** The other objects that stand in the way of that. */
  blockers?(work: RemovalWork): Blocker[];
  /** How to keep what goes away with the object, if its replacement needs that. */
  keepAdvice?: string;
  /** Further reasons why a new object, `scope.root`, could not be created once the old one is gone with `losses`. */
  checkReplacement?(scope: Scope, losses: readonly Loss[]): Diagnostic[];
  /** Sentences for the warning that it will be replaced by what `config` describes. */
  adviseOnReplacement?(old: Scope, config: Attributes): string[];
  /** What `scope.root`, a state or a config, uses of other objects. It leaves out what is not known yet. */
  uses?(scope: Scope): Use[];
  links?: Links;
  /** The id of the object that it is a part of, and that it cannot outlive. */
  parent?(value: Attributes): string;
  /** The ids of the objects that the API would delete along with it, as far as its state shows. */
  deletesAlong?(state: Attributes): string[];
  /** Why the object may not be deleted. */
  protection?(state: Attributes): string | undefined;
  /** Rules that need the plan: `scope.root` is the planned value, and `prior` is null for a create. */
  checkPlan?(scope: Scope, prior: Attributes | null): Diagnostic[];
  /** The output that tells an object from an earlier one of the same name. */
  birthField?: string;
  /** The output to plan as unknown when there is work that no other field shows. */
  progressField?: string;
  /** A read may show a value whose update failed, so such an update is sent again. */
  resendsFailedUpdates?: boolean;
  power?: Power;
}

export type PowerState = "running" | "stopped" | "suspended";

/** For objects that must be stopped for `restart` changes. */
export interface Power {
  /** The state that it is in, or on its way to. */
  state(value: Attributes): PowerState;
  isChanging(value: Attributes): boolean;
  /** The state that the config asks for, and the field that does so. */
  wanted(value: Attributes): PowerState | undefined;
  field: string;
  calls(from: PowerState, to: PowerState, work: Work): Call[];
  /** Why it may not be stopped for an update. */
  forbidsRestart(value: Attributes): string | undefined;
  /** What to remember of a stop that we make of `live`, in case nothing else can tell later. */
  ownStop(live: JsonObject): Memory["stop"];
  /** Who stopped it, if it is stopped. `known` spares a second inquiry into the same stop. */
  lastStop(live: JsonObject, known: Memory["stop"], reader: Reader): Promise<Memory["stop"]>;
}

export const describe = (resource: Resource, value: Attributes): string => `${resource.noun} ${resource.label(value)}`;
