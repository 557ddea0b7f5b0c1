// Writes a Config as the Pulumi program that a user of the SDK would write.
import { mapValues } from "../../../src/core/value.ts";
import { catalogue } from "../../../src/pulumi/catalogue.ts";
import { isSingle, partsOf, propertyName, propertyPath, showPropertyPath } from "../../../src/pulumi/names.ts";
import { type Config, Dynamic, isBody, Later, parseAddress, parsePath, Ref } from "../../support/config.ts";
import { dataSourceOf, resourceOf } from "../../support/declarations.ts";
import { inOrder, walk } from "../../support/evaluate.ts";

export function declarationOf(address: string) {
  const { isData, type } = parseAddress(address);
  return isData ? dataSourceOf(type) : resourceOf(type);
}

/** A path in Terraform's form, where a single block has a `[0]`. */
function pathIn(address: string, text: string) {
  let kind = { shape: "block", fields: declarationOf(address).fields };
  const steps = parsePath(text).filter((step) => {
    if (typeof step === "number") return kind?.shape !== "block";
    kind = kind?.fields?.[step]?.kind;
    return true;
  });
  return propertyPath(declarationOf(address).fields, steps);
}

const isLater = (value) => value instanceof Later || (value instanceof Dynamic && value.later);

/** The values that are unknown until an apply has held them. */
export const latersIn = (config: Config) =>
  walk(config)
    .filter(isLater)
    .map((value) => JSON.stringify(value));

export function programOf(config: Config, known: Set<string>): string {
  const variable = (address: string) => `objects[${JSON.stringify(address)}]`;
  const record = (entries) => `{ ${entries.map(([key, code]) => `[${JSON.stringify(key)}]: ${code}`).join(", ")} }`;

  function expression(value, kind): string {
    if (value instanceof Ref) {
      const steps = pathIn(value.address, value.path).map((step) => `[${JSON.stringify(step)}]`);
      return variable(value.address) + steps.join("");
    }
    if (value instanceof Later || value instanceof Dynamic) {
      const code = expression(value instanceof Later ? value.value : value.items, kind);
      return isLater(value) && !known.has(JSON.stringify(value)) ? `later(${code})` : code;
    }
    if (Array.isArray(value)) {
      if (kind?.shape === "block" || (kind && isSingle(kind))) return expression(value[0], kind);
      const entry = kind?.fields && { shape: "block", fields: kind.fields };
      return `[${value.map((item) => expression(item, entry)).join(", ")}]`;
    }
    if (!isBody(value)) return JSON.stringify(value) ?? "undefined";
    if (kind?.shape === "blocks") return expression([value], kind);
    if (!kind?.fields) return record(Object.entries(mapValues(value, (item) => expression(item, undefined))));
    return record(
      Object.entries(value).map(([name, item]) => {
        const field = kind.fields[name];
        return [field ? propertyName(name, field) : name, expression(item, field?.kind)];
      }),
    );
  }

  const statements = inOrder(config).map((address) => {
    const { lifecycle = {}, depends_on = [], ...body } = config[address];
    const declaration = declarationOf(address);
    const { module, name } = partsOf(declaration);
    const args = expression(body, { shape: "block", fields: declaration.fields });
    if (parseAddress(address).isData) {
      return `${variable(address)} = steady.${module}.get${name}Output(${args}, { provider });`;
    }
    const ignoreChanges = (lifecycle.ignore_changes ?? []).map((text) => showPropertyPath(pathIn(address, text)));
    const options = `{ provider, ignoreChanges: ${JSON.stringify(ignoreChanges)}, dependsOn: [${depends_on.map(variable)}] }`;
    return `${variable(address)} = new steady.${module}.${name}(${JSON.stringify(address)}, ${args}, ${options});`;
  });
  const settings = expression(config.provider ?? {}, { shape: "block", fields: catalogue.provider.fields });
  return [
    "const later = (value) => pulumi.output(pulumi.runtime.isDryRun() ? pulumi.unknown : value);",
    `const provider = new steady.Provider("steady", ${settings});`,
    "const objects = {};",
    ...statements,
  ].join("\n");
}
