// Runs at build time, and writes the files that prebuilt.ts reads.
import { dataSources, resources } from "../provider/catalogue.ts";
import { provider } from "../provider/settings.ts";
import type { Identified } from "./identity.ts";
import { IDENTITIES_FILE, SCHEMA_FILE } from "./prebuilt.ts";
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
  [IDENTITIES_FILE]: JSON.stringify(identities),
};
