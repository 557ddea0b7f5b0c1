import { invalid } from "../errors.ts";
import { anyValue, trueOrFalse } from "../router.ts";
import type { JsonObject } from "../types.ts";
import { parseFilter } from "./filter.ts";
import { linkTo } from "./paths.ts";

const MAX_RESULTS = 500;

export const listQuery = {
  filter: anyValue,
  maxResults: /^\d+$/,
  orderBy: /^(name|creationTimestamp desc|)$/,
  pageToken: anyValue,
  returnPartialSuccess: trueOrFalse,
};

/** The token names the last item served, so that a page is right also after objects came and went. */
export function page(objects: JsonObject[], query: Record<string, string>, fields: string[]) {
  const size = Number(query.maxResults ?? 0) || MAX_RESULTS;
  if (size > MAX_RESULTS) throw invalid("maxResults", query.maxResults, `Must be less than or equal to ${MAX_RESULTS}`);
  const token = Buffer.from(query.pageToken ?? "", "base64url").toString();
  if (query.pageToken && !token.startsWith("after "))
    throw invalid("pageToken", query.pageToken, "The token is malformed.");
  const after = token.slice("after ".length);
  const test = parseFilter(query.filter ?? "", fields);
  const age = (object: JsonObject) => 9e15 - Date.parse(String(object.creationTimestamp ?? object.insertTime));
  const newestFirst = query.orderBy === "creationTimestamp desc";

  const keyOf = (object: JsonObject) =>
    `${newestFirst ? age(object) : ""}${object.name} ${object.zone ?? object.region}`;

  const found = objects
    .map((object) => ({ object, key: keyOf(object) }))
    .filter(({ object, key }) => key > after && test(object))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const items = found.slice(0, size).map(({ object }) => object);
  const more = found.length > size && {
    nextPageToken: Buffer.from(`after ${found[size - 1]?.key}`).toString("base64url"),
  };
  const last = more ? found[size - 1]?.key : undefined;
  const covers = (object: JsonObject) =>
    keyOf(object) > after && (last === undefined || keyOf(object) <= last) && test(object);
  return { items, more, covers };
}

export function listReply(
  path: string,
  kind: string,
  { items, more }: Omit<ReturnType<typeof page>, "covers">,
): JsonObject {
  return { kind: `compute#${kind}List`, id: path, ...(items.length > 0 && { items }), ...more, selfLink: linkTo(path) };
}
