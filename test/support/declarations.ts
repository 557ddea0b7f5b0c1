import { dataSources, resources } from "../../src/provider/catalogue.ts";

export const resourceOf = (name: string) => resources.find(({ type }) => type === name);
export const dataSourceOf = (name: string) => dataSources.find(({ type }) => type === name);
