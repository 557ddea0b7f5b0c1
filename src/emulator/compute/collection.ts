import { alreadyExists, inUse, invalid, staleFingerprint } from "../errors.ts";
import { asPatch, patched } from "../merge-patch.ts";
import type { MessageShape } from "../shape.ts";
import type { JsonObject } from "../types.ts";
import { nameOf } from "../world.ts";
import { checkLabels, checkName } from "./checks.ts";
import { keys } from "./index-keys.ts";
import type { Cloud } from "./operations.ts";
import type { Subject } from "./references.ts";
import { type Resource, SetLabels } from "./shapes.ts";
import { discard, identity, save, update } from "./store.ts";

export type Level = "zones" | "regions" | "global";

/** A method that changes one object, served at the object's path plus its own name. */
export interface Action<T, B = JsonObject> {
  verb?: "PATCH" | "PUT";
  query?: Record<string, RegExp>;
  /** The query parameter that names the object, where the path does not. */
  namedBy?: string;
  body?: MessageShape<B>;
  /** Where it is not the method's name. */
  operationType?: string;
  instant?: boolean;
  /** It restarts a VM, which no field shows. */
  restarts?: boolean;
  /** The status that the object shows while the operation runs. */
  during?(object: T): string | undefined;
  /** Edits a copy of the object, which is then saved. */
  apply(object: T, body: B, subject: Subject): void;
  /** Starts what goes on after the operation has succeeded. */
  succeeded?(body: B, subject: Subject, cloud: Cloud): void;
}

/** A method that answers a question about one object, served like an action. */
export interface Read<T, B = JsonObject> {
  verb: "GET" | "POST";
  query?: Record<string, RegExp>;
  body?: MessageShape<B>;
  serve(object: T, body: B, subject: Subject, cloud: Cloud): JsonObject;
}

/** A kind of object, with all that is special about it. */
export interface Collection<T extends Resource = Resource> {
  /** As in paths. */
  name: string;
  /** As in the `kind` field. */
  kind: string;
  /** The Discovery resource that serves it at each level. */
  apis: Partial<Record<Level, string>>;
  shape: MessageShape<T>;
  /** Checks a request and returns the object as it reads back. It may create other objects. */
  create(request: T, subject: Subject): T;
  /** The parameters that an insert takes beside `requestId`. */
  insertQuery?: Record<string, RegExp>;
  /** Completes an insert's body from what its parameters name. */
  expand?(request: T, subject: Subject): T;
  /** The status while the insert runs. */
  creating?: string;
  /** Edits the object as the insert ends. */
  created?(object: T, subject: Subject): void;
  /** Starts what goes on after an insert's operation has succeeded. */
  inserted?(subject: Subject, cloud: Cloud): void;
  /** Refuses an insert that `Emulator.add` may make all the same, such as a snapshot of no disk. */
  checkInsert?(request: T, subject: Subject): void;
  /** Makes up the required fields for `Emulator.add`. */
  sample?(fields: T, subject: Subject): T;
  /** The status while the delete runs. */
  deleting?(object: T): string | undefined;
  /** Refuses a delete that the API would refuse. */
  checkDelete?(object: T, subject: Subject): void;
  /** Cleans up after the object is gone. */
  deleted?(object: T, subject: Subject): void;
  actions?: Record<string, Action<T>>;
  reads?: Record<string, Read<T>>;
  /** What stands before the method's name in an operation's type. */
  operationPrefix?: string;
  /** The methods whose operations lack that prefix. */
  unprefixed?: string[];
  /** It has an aggregated list, although it is global too. */
  aggregated?: boolean;
  /** The only changes and questions at a level that lacks some. */
  onlyAt?: Partial<Record<Level, string[]>>;
}

/** Ties the type of an action's body to its shape. */
export function action<T, B extends JsonObject>(body: MessageShape<B>, rest: Omit<Action<T, B>, "body">): Action<T> {
  return { ...rest, body } as Action<T>;
}

export function read<T, B extends JsonObject>(body: MessageShape<B>, rest: Omit<Read<T, B>, "body">): Read<T> {
  return { ...rest, body } as Read<T>;
}

export function setLabels<T extends Resource>(options: Pick<Action<T>, "instant" | "operationType"> = {}): Action<T> {
  return action(SetLabels, {
    ...options,
    apply(object, { labels, labelFingerprint }) {
      checkLabels(labels);
      if (labelFingerprint !== object.labelFingerprint) throw staleFingerprint("labels");
      object.labels = labels;
    },
  });
}

/** `patch` and `update`, for a kind whose `complete` checks a whole object and fills in its defaults. */
export function rewrites<T extends Resource>(
  shape: MessageShape<T>,
  complete: (request: T, subject: Subject, before: T) => T,
  options: Pick<Action<T>, "namedBy"> = {},
): Record<string, Action<T>> {
  const replace = (object: T, request: T, subject: Subject) => {
    const { kind, id, creationTimestamp, name, selfLink, zone, region } = object;
    if (request.name && request.name !== name) throw invalid("resource.name", request.name, "The name cannot change.");
    const own = { kind, id, creationTimestamp, name, selfLink, zone, region };
    const next = complete({ ...request, ...own }, subject, object);
    for (const key of Object.keys(object)) Reflect.deleteProperty(object, key);
    Object.assign(object, next);
  };
  return {
    patch: action(asPatch(shape), {
      ...options,
      verb: "PATCH",
      apply: (object, body, subject) => replace(object, patched(shape, object, body), subject),
    }),
    update: action(shape, { ...options, verb: "PUT", apply: replace }),
  };
}

export function beginCreate<T extends Resource>(collection: Collection<T>, subject: Subject, request: T): void {
  const { world, path } = subject;
  checkName("resource.name", nameOf(path));
  checkLabels(request.labels);
  if (world.get(path)) throw alreadyExists(path);
  const own = identity(world, path, collection.kind);
  const made = collection.create({ ...request, ...own }, subject);
  save(world, path, { ...own, ...made, status: collection.creating ?? made.status });
}

export function finishCreate<T extends Resource>(collection: Collection<T>, subject: Subject): void {
  update<T>(subject.world, subject.path, (object) => {
    if (collection.creating) object.status = "READY";
    collection.created?.(object, subject);
  });
}

export function create<T extends Resource>(collection: Collection<T>, subject: Subject, request: T): void {
  beginCreate(collection, subject, request);
  finishCreate(collection, subject);
}

export function checkUnused({ world }: Subject, path: string): void {
  const [user] = world.find(keys.usersOf(path));
  if (user) throw inUse(path, user);
}

export function destroy<T extends Resource>(collection: Collection<T> | undefined, subject: Subject): void {
  const object = subject.world.need<T>(subject.path);
  discard(subject.world, subject.path);
  collection?.deleted?.(object, subject);
}
