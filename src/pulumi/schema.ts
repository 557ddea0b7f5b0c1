// The package schema, from which Pulumi generates SDKs and import code, and we generate the TypeScript SDK.
import type { Field, Fields } from "../core/declare/field.ts";
import type { AnyScalar, Kind } from "../core/declare/kind.ts";
import type { Declaration, Resource } from "../core/declare/resource.ts";
import {
  type Catalogue,
  ENGINE_ID,
  functionToken,
  isSingle,
  type Member,
  membersOf,
  PACKAGE,
  partsOf,
  resourceToken,
  typeName,
} from "./names.ts";
import { nameMember } from "./naming.ts";
import { type Reword, rewording } from "./wording.ts";

export interface TypeSpec {
  type?: string;
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
  $ref?: string;
}
export type Properties = Record<string, TypeSpec & { description: string; secret?: boolean }>;
export interface ObjectSpec {
  type: "object";
  description: string;
  properties: Properties;
  required: string[];
}
export interface ResourceSpec extends ObjectSpec {
  inputProperties: Properties;
  requiredInputs: string[];
}
export interface FunctionSpec {
  description: string;
  inputs: ObjectSpec;
  outputs: ObjectSpec;
}
export type PackageSchema = ReturnType<typeof packageSchema>;

export const TYPE_REF = "#/types/";
const SCALAR_TYPES = { string: "string", number: "number", bool: "boolean" };

const isInput = ({ field }: Member) => field.role !== "output";
const isRequired = ({ field }: Member) => field.role === "required";
/** A read gives every scalar and list that the server picks. */
const isAlwaysSet = ({ field }: Member) =>
  field.role === "required" || (field.unset.computed && field.kind.shape === "scalar") || field.kind.shape === "blocks";

function scalarSpec(kind: AnyScalar): TypeSpec {
  const isWhole = kind.type === "number" && kind.expects?.(0.5)?.includes("whole");
  return { type: isWhole ? "integer" : SCALAR_TYPES[kind.type] };
}

/** Describes the properties of one declaration, and adds the object types that they need to `types`. */
class Describer {
  private readonly reword: Reword;

  constructor(
    private readonly declaration: Declaration,
    private readonly prefix: string,
    private readonly types: Record<string, ObjectSpec>,
  ) {
    this.reword = rewording(declaration.fields);
  }

  top(keep: (member: Member) => boolean, required: (member: Member) => boolean): ObjectSpec {
    const { fields, doc } = this.declaration;
    return this.object(fields, doc, this.prefix, keep, required);
  }

  private object(
    fields: Fields,
    doc: string,
    token: string,
    keep: typeof isInput,
    required: typeof isInput,
  ): ObjectSpec {
    const members = [...membersOf(fields).values()].filter(keep);
    const describe = ({ name, field }: Member) => ({
      ...this.type(field.kind, field, token + typeName(name, field)),
      description: this.reword([field.doc, choicesOf(field.kind)].join(" ").trim()),
      ...(field.sensitive && { secret: true }),
    });
    return {
      type: "object",
      description: this.reword(doc),
      properties: Object.fromEntries(members.map((member) => [member.property, describe(member)])),
      required: members.filter(required).map(({ property }) => property),
    };
  }

  private type(kind: Kind, field: Field, token: string): TypeSpec {
    if (kind.shape === "scalar") return scalarSpec(kind);
    if (kind.shape === "map") return { type: "object", additionalProperties: scalarSpec(kind.item) };
    if (kind.shape === "list") {
      return isSingle(kind) ? scalarSpec(kind.item) : { type: "array", items: scalarSpec(kind.item) };
    }
    this.types[token] ??= this.object(kind.fields, field.doc, token, () => true, isRequired);
    const reference = { $ref: TYPE_REF + token };
    return kind.shape === "block" ? reference : { type: "array", items: reference };
  }
}

const choicesOf = (kind: Kind) => (kind.shape === "scalar" && kind.choices ? `One of ${kind.choices.join(", ")}.` : "");

function resourceSpec(resource: Resource, types: Record<string, ObjectSpec>): ResourceSpec {
  const describer = new Describer(resource, resourceToken(resource), types);
  const name = nameMember(resource);
  const inputs = describer.top(isInput, (member) => isRequired(member) && member !== name);
  const named = name && inputs.properties[name.property];
  if (named) named.description += " If it is left out, it is made from the resource's name.";
  return {
    ...describer.top(({ property }) => property !== ENGINE_ID, isAlwaysSet),
    inputProperties: inputs.properties,
    requiredInputs: inputs.required,
  };
}

function functionSpec(source: Declaration, types: Record<string, ObjectSpec>): FunctionSpec {
  const { module, name } = partsOf(source);
  const describer = new Describer(source, `${PACKAGE}:${module}:Get${name}`, types);
  const outputs = describer.top(() => true, isAlwaysSet);
  return { description: outputs.description, inputs: describer.top(isInput, isRequired), outputs };
}

export function packageSchema({ provider, resources, dataSources }: Catalogue, version: string) {
  const types: Record<string, ObjectSpec> = {};
  const settings = new Describer(provider, `${PACKAGE}:index:Provider`, types).top(isInput, isRequired);
  return {
    name: PACKAGE,
    displayName: "Steady",
    version,
    description: provider.doc,
    license: "MIT",
    config: { variables: settings.properties },
    provider: { ...settings, properties: {}, inputProperties: settings.properties, requiredInputs: settings.required },
    resources: Object.fromEntries(resources.map((each) => [resourceToken(each), resourceSpec(each, types)])),
    functions: Object.fromEntries(dataSources.map((each) => [functionToken(each), functionSpec(each, types)])),
    types,
    language: {
      nodejs: { packageName: "steady-gcp/pulumi" },
      python: { packageName: "pulumi_steady", respectSchemaVersion: true, pyproject: { enabled: true } },
    },
  };
}
