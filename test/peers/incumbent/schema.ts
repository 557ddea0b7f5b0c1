import { dataSources, resources } from "../../../src/provider/catalogue.ts";
import { BOTH, Workspace } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";

/** As addresses name them: a data source's starts with "data.". */
export const SERVED = [...resources.map(({ type }) => type), ...dataSources.map(({ type }) => `data.${type}`)];

/** Those that configs/ covers. The incumbent is slow with clusters, so they have estates of their own in ../clusters. */
export const IN_ESTATE = SERVED.filter((type) => type !== "google_container_cluster");

export const typeOf = (address: string) => address.slice(0, address.lastIndexOf("."));

/** What the two running providers tell Terraform about the served types. */
export async function readSchemas() {
  const workspace = await Workspace.create({ engine: "terraform", providers: BOTH });
  try {
    const { code, stdout, output } = await workspace.run(["providers", "schema", "-json"]);
    if (code !== 0) throw new Error(output);
    const { provider_schemas: all } = JSON.parse(stdout);
    return { incumbent: servedIn(all[SOURCES.incumbent]), steady: servedIn(all[SOURCES.steady]) };
  } finally {
    await workspace.close();
  }
}

function servedIn({ resource_schemas, data_source_schemas, resource_identity_schemas }) {
  const schemaOf = (type: string) =>
    type.startsWith("data.")
      ? data_source_schemas[type.slice("data.".length)]
      : { ...resource_schemas[type], identity: resource_identity_schemas?.[type] };
  return Object.fromEntries(SERVED.map((type) => [type, schemaOf(type)]));
}

/** The path of each block and each attribute that a config may set. */
export function argumentsOf({ attributes = {}, block_types = {} }, parent = ""): string[] {
  const settable = Object.keys(attributes).filter((name) => attributes[name].required || attributes[name].optional);
  return [
    ...settable.map((name) => parent + name).filter((path) => path !== "id"),
    ...Object.entries(block_types).flatMap(([name, { block }]) => [
      parent + name,
      ...argumentsOf(block, `${parent}${name}.`),
    ]),
  ];
}
