// Runs at build time. It works out what the engine asks of all types at once, so that no start has to load them.
import { dataSources, resources } from "../provider/catalogue.ts";
import { provider } from "../provider/settings.ts";
import { SCHEMA_FILE } from "./dropin/files.ts";
import { IDENTIFIED_FILE, type Identified } from "./identity.ts";
import { schemaReply } from "./schema.ts";
import { encodeMessage } from "./wire/protobuf.ts";

const identities = resources.map(
  ({ type, importIds, identityVersion, identitySince }): Identified => ({
    type,
    importIds,
    identityVersion,
    identitySince,
  }),
);

export const files: Record<string, string | Uint8Array> = {
  [SCHEMA_FILE]: encodeMessage("SchemaReply", schemaReply({ provider, resources, dataSources })),
  [IDENTIFIED_FILE]: JSON.stringify(identities),
};
