// Turns plugin.proto into the tables of layout.ts, so that the provider parses no schema when it starts.
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const PROTO = new URL("../src/terraform/wire/plugin.proto", import.meta.url);
export const LAYOUT = new URL("../src/terraform/wire/layout.ts", import.meta.url);

const FIELD = /^(?:(repeated) (\w+)|(map)<string, (\w+)>|(\w+)) (\w+) = (\d+);$/;
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

function fieldEntry(line) {
  const match = FIELD.exec(line);
  if (!match) throw new Error(`plugin.proto has a line that this script cannot read: ${line}`);
  const [, repeated, item, map, value, single, name, number] = match;
  return `    ${camelCase(name)}: [${number}, "${item ?? value ?? single}", "${repeated ?? map ?? "one"}"],\n`;
}

function messageEntry([, name, body]) {
  const lines = body.split("\n").map((line) => line.trim());
  const fields = lines.filter((line) => line && line !== "}" && !line.startsWith("oneof ")).map(fieldEntry);
  return fields.length ? `  ${name}: {\n${fields.join("")}  },\n` : `  ${name}: {},\n`;
}

export function layoutOf(proto) {
  const source = proto.replace(/\/\/.*/g, "");
  const service = `${/^package (\w+);/m.exec(source)[1]}.${/^service (\w+)/m.exec(source)[1]}`;
  const methods = [...source.matchAll(/rpc (\w+)\((\w+)\) returns \((\w+)\);/g)].map(
    ([, name, request, reply]) => `  ${name}: ["${request}", "${reply}"],\n`,
  );
  const messages = [...source.matchAll(/^message (\w+) \{(\}|.*?^\})/gms)].map(messageEntry);
  return [
    "// Generated from plugin.proto by scripts/messages.mjs. Do not edit.",
    `export const SERVICE = "${service}";\n`,
    `export const METHODS = {\n${methods.join("")}} as const;\n`,
    `export const MESSAGES = {\n${messages.join("")}} as const;\n`,
  ].join("\n");
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  writeFileSync(LAYOUT, layoutOf(readFileSync(PROTO, "utf8")));
}
