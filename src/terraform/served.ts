// The types of one provider process. Each is loaded when a call first names it.
import type { DataSource, Declaration, Resource } from "../core/declare/resource.ts";
import { InputError } from "../core/diagnostic.ts";
import { once } from "../core/once.ts";
import { mapValues } from "../core/value.ts";
import type { Loaders } from "../provider/loaders.ts";
import type { Identified } from "./identity.ts";

export interface Served {
  provider: Declaration;
  resources: Types<Resource>;
  dataSources: Types<DataSource>;
  /** The engine asks for all of these at once, so they are known without their types. */
  identities(): readonly Identified[];
}

export class Types<T extends Declaration> {
  private readonly loaders: Map<string, () => Promise<T>>;

  constructor(
    private readonly noun: "resource" | "data source",
    loaders: Loaders<T>,
  ) {
    this.loaders = new Map(Object.entries(mapValues(loaders, (load) => once(load))));
  }

  async find(type: string): Promise<T | undefined> {
    return this.loaders.get(type)?.();
  }

  async get(type = ""): Promise<T> {
    const found = await this.find(type);
    if (found) return found;
    const served = [...this.loaders.keys()].join(", ");
    throw new InputError(`Steady has no ${this.noun} ${JSON.stringify(type.slice(0, 100))}`, `It serves ${served}.`);
  }

  all(): Promise<T[]> {
    return Promise.all([...this.loaders.values()].map((load) => load()));
  }

  map(change: (declaration: T) => T): Types<T> {
    const changed = mapValues(Object.fromEntries(this.loaders), (load) => () => load().then(change));
    return new Types(this.noun, changed);
  }
}
