// How a test hands its schemas to the stand-in.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeMessage, encodeMessage, type Message } from "../../src/terraform/wire/protobuf.ts";

export interface Release {
  schema: Message<"SchemaReply">;
  identities: Message<"IdentitySchemasReply">;
}

export function saveRelease(folder: string, { schema, identities }: Release): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "schema"), encodeMessage("SchemaReply", schema));
  writeFileSync(join(folder, "identities"), encodeMessage("IdentitySchemasReply", identities));
}

export const openRelease = (folder: string): Release => ({
  schema: decodeMessage("SchemaReply", readFileSync(join(folder, "schema"))),
  identities: decodeMessage("IdentitySchemasReply", readFileSync(join(folder, "identities"))),
});
