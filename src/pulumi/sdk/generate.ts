// Runs at build time, and writes what the TypeScript SDK takes from the declarations.
import { mapValues } from "../../core/value.ts";
import { VERSION } from "../../provider/version.ts";
import { catalogue } from "../catalogue.ts";
import { packageSchema } from "../schema.ts";
import type { Manifest } from "./runtime.ts";
import { typings } from "./typings.ts";

/** index.js and index.d.ts. They are CommonJS, as Pulumi's Node programs are by default. */
export function sdkFiles(): Record<string, string> {
  const schema = packageSchema(catalogue, VERSION);
  const manifest: Manifest = {
    name: schema.name,
    version: VERSION,
    resources: mapValues(schema.resources, ({ properties }) => Object.keys(properties)),
    functions: Object.keys(schema.functions),
  };
  const modules = new Set(
    [...Object.keys(schema.resources), ...manifest.functions].map((token) => token.split(":")[1]),
  );
  const code = [
    '"use strict";',
    'const plugin = require("node:path").join(__dirname, "../plugin");',
    `const sdk = require("./runtime.js").createSdk(${JSON.stringify(manifest)}, plugin);`,
    // One by one, so that Node finds them for an ES module's named imports.
    ...[...modules, "Provider"].map((name) => `exports.${name} = sdk.${name};`),
  ];
  return { "index.js": `${code.join("\n")}\n`, "index.d.ts": typings(schema) };
}
