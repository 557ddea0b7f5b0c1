// The SDK's declarations, in syntax that the old compiler bundled with Pulumi reads too.
import { capitalise } from "../names.ts";
import {
  type FunctionSpec,
  type ObjectSpec,
  type PackageSchema,
  type ResourceSpec,
  TYPE_REF,
  type TypeSpec,
} from "../schema.ts";

/** An input may be a promise or another resource's output, at any depth. */
type Use = "input" | "plain";
type Shape = Pick<ObjectSpec, "properties" | "required">;

const moduleOf = (token: string) => token.split(":")[1] ?? "";
const nameOf = (token: string) => token.split(":")[2] ?? "";
const indent = (lines: string[]) => lines.map((line) => `  ${line}`);
const comment = (text: string) => `/** ${text.replaceAll("*/", "*\\/")} */`;

function typeOf({ type, items, additionalProperties, $ref }: TypeSpec, use: Use): string {
  const wrap = (inner: string) => (use === "input" ? `pulumi.Input<${inner}>` : inner);
  if ($ref) {
    const token = $ref.slice(TYPE_REF.length);
    return wrap(`types.${use === "input" ? "input" : "output"}.${moduleOf(token)}.${nameOf(token)}`);
  }
  if (items) return wrap(`${typeOf(items, use)}[]`);
  if (additionalProperties) return wrap(`{ [key: string]: ${typeOf(additionalProperties, use)} }`);
  return wrap(type === "integer" ? "number" : String(type));
}

function interfaceOf(name: string, { properties, required }: Shape, use: Use): string[] {
  const members = Object.entries(properties).flatMap(([property, spec]) => {
    const type = typeOf(spec, use);
    // An optional input also takes an output that may be undefined.
    const optional = use === "input" ? type.replace(/>$/, " | undefined>") : type;
    return [
      comment(spec.description),
      required.includes(property) ? `${property}: ${type};` : `${property}?: ${optional};`,
    ];
  });
  return [`export interface ${name} {`, ...indent(members), "}"];
}

const inputsOf = (spec: ResourceSpec): Shape => ({ properties: spec.inputProperties, required: spec.requiredInputs });
const argsOf = (type: string, { required }: Shape) => `args${required.length > 0 ? "" : "?"}: ${type}`;

function resourceOf(name: string, spec: ResourceSpec): string[] {
  const outputs = Object.entries(spec.properties).flatMap(([property, output]) => [
    comment(output.description),
    `readonly ${property}: pulumi.Output<${typeOf(output, "plain")}${spec.required.includes(property) ? "" : " | undefined"}>;`,
  ]);
  return [
    comment(spec.description),
    `export class ${name} extends pulumi.CustomResource {`,
    ...indent([
      `constructor(name: string, ${argsOf(`${name}Args`, inputsOf(spec))}, opts?: pulumi.CustomResourceOptions);`,
      comment("Reads an existing object without managing it."),
      `static get(name: string, id: pulumi.Input<pulumi.ID>, opts?: pulumi.CustomResourceOptions): ${name};`,
      `static isInstance(value: unknown): value is ${name};`,
      ...outputs,
    ]),
    "}",
    ...interfaceOf(`${name}Args`, inputsOf(spec), "input"),
  ];
}

function functionOf(name: string, { description, inputs, outputs }: FunctionSpec): string[] {
  const type = capitalise(name);
  const signature = (suffix: string, result: string) => [
    comment(description),
    `export function ${name}${suffix}(${argsOf(`${type}${suffix}Args`, inputs)}, opts?: pulumi.InvokeOptions): ${result}<${type}Result>;`,
  ];
  return [
    ...signature("", "Promise"),
    ...signature("Output", "pulumi.Output"),
    ...interfaceOf(`${type}Args`, inputs, "plain"),
    ...interfaceOf(`${type}OutputArgs`, inputs, "input"),
    ...interfaceOf(`${type}Result`, outputs, "plain"),
  ];
}

const namespaceOf = (name: string, lines: string[]) => [`export namespace ${name} {`, ...indent(lines), "}"];

function byModule<Spec>(specs: Record<string, Spec>, declare: (name: string, spec: Spec) => string[]): string[] {
  const modules = new Map<string, string[]>();
  for (const [token, spec] of Object.entries(specs)) {
    modules.set(moduleOf(token), [...(modules.get(moduleOf(token)) ?? []), ...declare(nameOf(token), spec)]);
  }
  return [...modules].flatMap(([module, lines]) => namespaceOf(module, lines));
}

export function typings({ provider, resources, functions, types }: PackageSchema): string {
  const objects = (use: Use) => byModule(types, (name, spec) => interfaceOf(name, spec, use));
  const lines = [
    'import * as pulumi from "@pulumi/pulumi";',
    comment(provider.description),
    "export class Provider extends pulumi.ProviderResource {",
    "  constructor(name: string, args?: ProviderArgs, opts?: pulumi.ResourceOptions);",
    "}",
    ...interfaceOf("ProviderArgs", inputsOf(provider), "input"),
    ...byModule(resources, resourceOf),
    ...byModule(functions, functionOf),
    ...namespaceOf("types", [...namespaceOf("input", objects("input")), ...namespaceOf("output", objects("plain"))]),
  ];
  return `${lines.join("\n")}\n`;
}
