// Writes a Config in Terraform's JSON syntax, which needs no schema to tell blocks from attributes.
import { createHash } from "node:crypto";
import { type Body, type Config, Dynamic, type Expression, isBody, Later, parseAddress, Ref } from "./config.ts";

type Tree = Record<string, unknown>;

const HELPER = "later_";

/** The resources that stand behind `unknown()`. Results leave them out. */
export const isHelper = (address: string) => address.startsWith(`terraform_data.${HELPER}`);

const literal = (text: string) => text.replace(/([$%])\{/g, "$1$1{");
const interpolate = (expression: string) => `\${${expression}}`;
const entriesOf = (body: Body) =>
  Object.entries(body).filter((entry): entry is [string, Expression] => entry[1] !== undefined);

/** `providers` are the local names that get the settings under "provider". */
export function render(config: Config, providers: Record<string, Body>): Tree {
  const root: Record<string, Record<string, Tree>> = {};
  const add = (section: string, type: string, name: string, body: unknown) => {
    root[section] = { ...root[section], [type]: { ...root[section]?.[type], [name]: body } };
  };

  function later(input: unknown): string {
    const name = HELPER + createHash("sha256").update(JSON.stringify(input)).digest("hex").slice(0, 12);
    add("resource", "terraform_data", name, { input });
    return interpolate(`terraform_data.${name}.output`);
  }

  function expression(value: Expression): unknown {
    if (typeof value === "string") return literal(value);
    if (value instanceof Ref) return interpolate(`${value.address}.${value.path}`);
    if (value instanceof Later) return later(expression(value.value));
    if (value instanceof Dynamic) throw new Error("dynamic() must be the value of a block's name");
    if (Array.isArray(value)) return value.map(expression);
    return isBody(value) ? body(value) : value;
  }

  function body(source: Body): Tree {
    const plain = entriesOf(source).flatMap(([key, value]) =>
      value instanceof Dynamic ? [] : [[literal(key), expression(value)]],
    );
    const dynamics = entriesOf(source).flatMap(([key, value]) =>
      value instanceof Dynamic
        ? [[key, { for_each: forEach(value, value.items), content: content(key, value.items) }]]
        : [],
    );
    return Object.fromEntries(dynamics.length > 0 ? [...plain, ["dynamic", Object.fromEntries(dynamics)]] : plain);
  }

  /** One `content` serves all of `peers`, so each item gets every key that any of them has. */
  function forEach(blocks: Dynamic, peers: Body[]): unknown {
    const items = blocks.items.map((item) =>
      Object.fromEntries(
        keysOf(peers).map((key) => {
          const [value = null, inner] = [item[key], innerItems(peers, key)];
          if (!inner) return [key, expression(value)];
          return [key, value instanceof Dynamic ? forEach(value, inner) : []];
        }),
      ),
    );
    return blocks.later ? later(items) : items;
  }

  const { provider: shared, ...objects } = config;
  for (const [name, defaults] of Object.entries(providers)) {
    root.provider = { ...root.provider, [name]: body({ ...defaults, ...shared }) };
  }
  for (const [address, source] of Object.entries(objects)) {
    const { isData, type, name } = parseAddress(address);
    add(isData ? "data" : "resource", type, name, body(source));
  }
  return root;
}

const keysOf = (items: Body[]) => [...new Set(items.flatMap(Object.keys))];

function innerItems(items: Body[], key: string): Body[] | undefined {
  const inner = items.map((item) => item[key]).filter((value) => value instanceof Dynamic);
  return inner.length > 0 ? inner.flatMap((blocks) => blocks.items) : undefined;
}

function content(name: string, items: Body[]): Tree {
  const result: Tree = {};
  for (const key of keysOf(items)) {
    const [each, inner] = [interpolate(`${name}.value.${key}`), innerItems(items, key)];
    if (!inner) result[key] = each;
    else result.dynamic = { ...(result.dynamic as Tree), [key]: { for_each: each, content: content(key, inner) } };
  }
  return result;
}
