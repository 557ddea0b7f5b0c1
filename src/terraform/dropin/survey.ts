// Asks the real provider for its schemas once, at install time. Each command then reads the answer from a file.
import type { Fields } from "../../core/declare/field.ts";
import { messageOf } from "../../core/diagnostic.ts";
import { filterKeys } from "../../core/value.ts";
import { JUDGED_TYPES } from "../../provider/incumbent/cost.ts";
import { OWN_SETTINGS } from "../../provider/settings.ts";
import { STATUS, StatusError } from "../plugin/grpc.ts";
import { type Catalogue, schemaOf } from "../schema.ts";
import { decodeMessage, encodeMessage, type Message } from "../wire/protobuf.ts";
import { pathOf } from "../wire/service.ts";
import { Child } from "./child.ts";
import type { Survey } from "./files.ts";
import { ownFieldsOf } from "./own-arguments.ts";
import { shapeOf } from "./shape.ts";
import { isError } from "./upstream.ts";

const ANSWER_LIMIT_MS = 120_000;

export interface Surveyed {
  /** The upstream's, with Steady's own arguments. */
  schema: Uint8Array;
  identities: Uint8Array;
  survey: Survey;
}

/** Throws an error whose message completes "The provider …". */
export async function surveyUpstream(executable: string, catalogue: Catalogue): Promise<Surveyed> {
  // A schema needs no credentials, so it gets none.
  const child = new Child(executable, { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR }, "ignore");
  const limit = setTimeout(() => void child.close(), ANSWER_LIMIT_MS);
  const ask = (method: string) => child.call(pathOf(method), new Uint8Array());
  try {
    const schema = decodeMessage("SchemaReply", await ask("GetSchema"), true);
    const problem = schema.diagnostics?.find(isError);
    if (problem) throw new Error(`could not give its schema: ${problem.summary}`);
    const identities = await ask("GetResourceIdentitySchemas").catch((cause) => {
      if (cause instanceof StatusError && cause.status === STATUS.unimplemented) return new Uint8Array();
      throw cause;
    });
    const survey = surveyOf(schema, decodeMessage("IdentitySchemasReply", identities), catalogue);
    addFields(filterKeys(catalogue.provider.fields, isOwnSetting), schema.provider);
    for (const type of survey.capped) addFields(ownFieldsOf(type), schema.resources?.get(type));
    return { schema: encodeMessage("SchemaReply", schema), identities, survey };
  } catch (cause) {
    throw cause instanceof StatusError ? new Error(`could not give its schema: ${messageOf(cause)}`) : cause;
  } finally {
    clearTimeout(limit);
    await child.close();
  }
}

function surveyOf(schema: Message<"SchemaReply">, { schemas }: Message<"IdentitySchemasReply">, ours: Catalogue) {
  const survey: Survey = { provider: shapeOf(schema.provider?.block), resources: {}, dataSources: {}, capped: [] };
  for (const { type } of ours.resources) {
    const [theirs, identity] = [schema.resources?.get(type), schemas?.get(type)];
    if (!theirs) continue;
    const names = identity?.attributes?.map(({ name = "" }) => name) ?? [];
    survey.resources[type] = {
      version: theirs.version ?? 0,
      shape: shapeOf(theirs.block),
      identity: identity && { version: identity.version ?? 0, names },
    };
  }
  for (const { type } of ours.dataSources) {
    const theirs = schema.dataSources?.get(type);
    if (theirs) survey.dataSources[type] = shapeOf(theirs.block);
  }
  const capped = new Set([...Object.keys(survey.resources), ...JUDGED_TYPES]);
  survey.capped = [...capped].filter((type) => schema.resources?.has(type));
  if (survey.capped.length === 0) throw new Error("has none of Steady's resources, so it is not Google's provider");
  return survey;
}

const isOwnSetting = (name: string) => OWN_SETTINGS.some((own) => own === name);

function addFields(fields: Fields, { block }: Message<"Schema"> = {}): void {
  const taken = Object.keys(fields).find((name) => !block || name in shapeOf(block));
  if (!block || taken) throw new Error(`has a schema to which Steady cannot add ${taken}`);
  const { attributes = [], blocks = [] } = schemaOf({ doc: "", fields }).block ?? {};
  block.attributes = [...(block.attributes ?? []), ...attributes];
  block.blocks = [...(block.blocks ?? []), ...blocks];
}
