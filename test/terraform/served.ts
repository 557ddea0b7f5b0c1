import { Types } from "../../src/terraform/served.ts";

const loadersOf = (declarations) => Object.fromEntries(declarations.map((one) => [one.type, async () => one]));

/** A catalogue that is loaded already, in the form in which a provider process holds its types. */
export const servedFrom = ({ provider, resources, dataSources }) => ({
  provider,
  resources: new Types("resource", loadersOf(resources)),
  dataSources: new Types("data source", loadersOf(dataSources)),
  identities: () => resources,
});
