import { type Field, type Fields, fieldOf } from "../core/declare/field.ts";
import type { BlockKind, BlocksKind, Kind } from "../core/declare/kind.ts";
import type { DataSource, Declaration, Resource } from "../core/declare/resource.ts";
import { text } from "../core/declare/scalars.ts";
import { isComputed } from "../core/declare/unset.ts";
import { type Json, mapValues } from "../core/value.ts";
import type { Message } from "./wire/protobuf.ts";

/** What the provider serves. */
export interface Catalogue {
  provider: Declaration;
  resources: readonly Resource[];
  dataSources: readonly DataSource[];
}

const NESTING = { single: 1, list: 2, set: 3 };

/** Public modules declare this block, and fail to plan with a provider that has no schema for it. */
const PROVIDER_META = {
  doc: "What a module says about itself.",
  fields: { module_name: fieldOf("optional", text, "The module's name. It has no effect on any object.") },
};

export function schemaReply({ provider, resources, dataSources }: Catalogue): Message<"SchemaReply"> {
  return {
    provider: schemaOf(provider),
    providerMeta: schemaOf(PROVIDER_META),
    resources: new Map(resources.map((resource) => [resource.type, schemaOf(resource, resource.version)])),
    dataSources: new Map(dataSources.map((source) => [source.type, schemaOf(source)])),
    capabilities: { planDestroy: true, schemaOptional: true, moveState: true },
  };
}

/** hashicorp/google's schemas have an optional `id`, although it refuses a config that sets one. So do we. */
export const hasImplicitId = (fields: Fields): boolean => fields.id?.role === "output";

export function schemaOf({ doc, fields }: Pick<Declaration, "doc" | "fields">, version = 0): Message<"Schema"> {
  const { id } = fields;
  const shown: Fields = id && hasImplicitId(fields) ? { ...fields, id: { ...id, role: "optional" } } : fields;
  return { version, block: blockOf(shown, doc, false) };
}

/** A block cannot be marked as sensitive, so its attributes are. */
function blockOf(fields: Fields, description: string, sensitive: boolean): Message<"Block"> {
  const attributes: Message<"Attribute">[] = [];
  const blocks: Message<"NestedBlock">[] = [];
  for (const [name, declared] of Object.entries(fields)) {
    const field = sensitive ? { ...declared, sensitive } : declared;
    const { kind } = field;
    if ("fields" in kind && field.role !== "output") blocks.push(nestedBlockOf(name, field, kind));
    else attributes.push(attributeOf(name, field));
  }
  return { attributes, blocks, description };
}

function attributeOf(name: string, { kind, doc, role, unset, sensitive, writeOnly }: Field): Message<"Attribute"> {
  return {
    name,
    type: Buffer.from(JSON.stringify(typeOf(kind))),
    description: doc,
    required: role === "required",
    optional: role === "optional",
    computed: role === "output" || (role === "optional" && isComputed(unset)),
    // The CLI never shows a write-only value, and hashicorp/google does not mark one.
    sensitive: sensitive && !writeOnly,
    writeOnly,
  };
}

function nestedBlockOf(name: string, field: Field, kind: BlockKind | BlocksKind): Message<"NestedBlock"> {
  const minItems = field.role === "required" ? 1 : 0;
  const shared = { name, block: blockOf(kind.fields, field.doc, field.sensitive === true), minItems };
  if (kind.shape === "blocks") return { ...shared, nesting: NESTING[kind.type], maxItems: kind.max };
  if (kind.bare) return { ...shared, nesting: NESTING.single, maxItems: minItems };
  return { ...shared, nesting: NESTING.list, maxItems: 1 };
}

function typeOf(kind: Kind): Json {
  if (kind.shape === "scalar") return kind.isLong ? "number" : kind.type;
  if (kind.shape === "list") return [kind.type, kind.item.type];
  if (kind.shape === "map") return ["map", kind.item.type];
  const object = ["object", mapValues(kind.fields, (field) => typeOf(field.kind))];
  if (kind.shape === "blocks") return [kind.type, object];
  return kind.bare ? object : ["list", object];
}
