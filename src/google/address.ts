import type { Reader } from "../core/declare/resource.ts";
import { Failure, InputError } from "../core/diagnostic.ts";
import type { Answer, Site } from "../core/scope.ts";
import { asList, asObject, at, isObject, type JsonObject, textAt } from "../core/value.ts";

/** Nearly every value is such, and needs no escape. */
const PLAIN = /^[\w-]+$/;

/** Builds part of an API address. Each value stays within its segment, whatever it holds. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  let built = parts[0] ?? "";
  for (const [index, value] of values.entries()) {
    if (value === "" || value === "." || value === "..")
      throw new InputError("Incomplete reference", `"${value}" cannot be part of ${parts.join("…")}.`);
    built += (PLAIN.test(value) ? value : encodeURIComponent(value).replaceAll("%3A", ":")) + parts[index + 1];
  }
  return built;
}

export const withQuery = (address: string, query: Record<string, string>): string =>
  `${address}${address.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;

/** The address of a list, narrowed to one value of one field. */
export const filtered = (list: string, field: string, value: string): string =>
  withQuery(list, { filter: `${field} = ${JSON.stringify(value)}` });

/** The object, or undefined if it is gone. Being forbidden to look proves nothing, so that throws. */
export function present<T>(answer: Answer): T | undefined {
  if (answer.status === "forbidden") throw new Failure("refused", answer.message);
  return answer.status === "found" ? (answer.body as T) : undefined;
}

export function mustExist<T = JsonObject>(answer: Answer<unknown>): T {
  if (answer.status === "found") return answer.body as T;
  throw new Failure(answer.status === "missing" ? "missing" : "refused", answer.message);
}

/** The items of a page. An aggregated list holds them by place, under the name of their collection. */
export function itemsIn(page: JsonObject, collection = ""): JsonObject[] {
  const lists = isObject(page.items) ? Object.values(page.items).map((place) => at(place, collection)) : [page.items];
  return [...lists, page.managedInstances].flatMap((list) => asList(list).map((item) => asObject(item)));
}

/** Yields the address of each page, and is given its answer. It ends with all items, or with the answer that had none. */
function* paging<T>(address: string): Generator<string, Answer<T[]>, Answer> {
  const items: JsonObject[] = [];
  let pageToken = "";
  do {
    const answer = yield pageToken ? withQuery(address, { pageToken }) : address;
    if (answer.status !== "found") return answer;
    items.push(...itemsIn(answer.body, /\/aggregated\/(\w+)/.exec(address)?.[1]));
    pageToken = textAt(answer.body, "nextPageToken");
  } while (pageToken);
  return { status: "found", body: items as T[] };
}

/** Every page of a list, which may be an aggregated one. */
export async function readList<T>(address: string, reader: Pick<Reader, "get">): Promise<Answer<T[]>> {
  const pages = paging<T>(address);
  let step = pages.next();
  while (!step.done) step = pages.next(await reader.get(step.value));
  return step.value;
}

export const listAll = async <T>(address: string, reader: Pick<Reader, "get">): Promise<T[]> =>
  mustExist<T[]>(await readList<T>(address, reader));

/** The same as a look-up. Undefined if we may not look, or the list has gaps. */
export function askList<T>(address: string, { world }: Site): T[] | undefined {
  const pages = paging<T>(address);
  let step = pages.next();
  while (!step.done) step = pages.next(world.ask(step.value));
  return step.value.status === "found" ? step.value.body : undefined;
}

/** A zone that does not answer must not fail a plan. */
export const everywhere = (project: string, collection: string): string =>
  withQuery(path`compute/projects/${project}/aggregated/${collection}`, { returnPartialSuccess: "true" });

/** A look-up by API address, for what has no link. */
export const askAt = <T>(address: string, { world }: Site) => world.ask(address) as Answer<T>;
