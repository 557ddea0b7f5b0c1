// Configs as plain data, in Terraform's names, so that one config can be given to any engine.

/** An attribute of another object in the config. */
export class Ref {
  constructor(
    readonly address: string,
    readonly path: string,
  ) {}
}

/** A value that the engine learns only during the first apply that holds it. */
export class Later {
  constructor(readonly value: Expression) {}
}

/** Blocks that come from a `dynamic` block. To an engine without those, they are a list. */
export class Dynamic {
  constructor(
    readonly items: Body[],
    /** Even their number is unknown until apply. */
    readonly later: boolean,
  ) {}
}

export const ref = (address: string, path: string) => new Ref(address, path);
export const unknown = (value: Expression) => new Later(value);
/** Blocks inside `items` must be dynamic too. */
export const dynamic = (items: Body[], { later = false } = {}) => new Dynamic(items, later);

export type Expression = null | string | number | boolean | Ref | Later | Dynamic | Expression[] | Body;

/** A single block is an object, and a repeated one a list. `lifecycle: { ignore_changes: [paths] }` is as in HCL. */
export interface Body {
  [name: string]: Expression | undefined;
}

/** Keys are addresses, such as "google_compute_instance.web" and "data.google_compute_image.os", or "provider". */
export type Config = Record<string, Body>;

export const isBody = (value: unknown): value is Body =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

export function parseAddress(address: string) {
  const [, data, type, name] = /^(data\.)?([\w-]+)\.([\w-]+)$/.exec(address) ?? [];
  if (!type || !name) throw new Error(`"${address}" is not an address`);
  return { isData: data !== undefined, type, name };
}

/** `boot_disk[0].size` or `labels["a.b"]`, as steps. */
export function parsePath(path: string): (string | number)[] {
  return [...path.matchAll(/\["([^"]*)"\]|\[(\d+)\]|([^.[]+)/g)].map(
    ([, key, index, name]) => key ?? name ?? Number(index),
  );
}

/** The value at a path in Terraform's form. It also reads a single block that is held as an object. */
export function valueAt(root: unknown, path: string): unknown {
  return parsePath(path).reduce((parent, step) => {
    if (parent == null) return undefined;
    return step === 0 && !Array.isArray(parent) ? parent : (parent as Record<string, unknown>)[step];
  }, root);
}
