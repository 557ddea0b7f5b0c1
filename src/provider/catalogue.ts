// Every type at once. What a provider needs at each start must not import this.
import { dataSourceLoaders, type Loaders, resourceLoaders } from "./loaders.ts";

const loadAll = <T>(loaders: Loaders<T>): Promise<T[]> => Promise.all(Object.values(loaders).map((load) => load()));

export const [resources, dataSources] = await Promise.all([loadAll(resourceLoaders), loadAll(dataSourceLoaders)]);
