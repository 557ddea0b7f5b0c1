import type { Reader } from "../core/declare/resource.ts";
import { Failure, InputError } from "../core/diagnostic.ts";
import type { Answer, Site } from "../core/scope.ts";
import { asList, asObject, type JsonObject, textAt } from "../core/value.ts";

/** Builds part of an API address. Each value stays within its segment, whatever it holds. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  const escaped = values.map((value) => {
    if (/^\.{0,2}$/.test(value))
      throw new InputError("Incomplete reference", `"${value}" cannot be part of ${parts.join("…")}.`);
    return encodeURIComponent(value).replaceAll("%3A", ":");
  });
  return String.raw({ raw: parts }, ...escaped);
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

export function mustExist<T = JsonObject>(answer: Answer): T {
  if (answer.status === "found") return answer.body as T;
  throw new Failure(answer.status === "missing" ? "missing" : "refused", answer.message);
}

/** Every page of a list. */
export async function listAll<T>(address: string, reader: Pick<Reader, "get">): Promise<T[]> {
  const items: JsonObject[] = [];
  let pageToken = "";
  do {
    const page = mustExist(await reader.get(pageToken ? withQuery(address, { pageToken }) : address));
    items.push(...asList(page.items).map((item) => asObject(item)));
    pageToken = textAt(page, "nextPageToken");
  } while (pageToken);
  return items as T[];
}

/** A look-up by API address, for what has no link. */
export const askAt = <T>(address: string, { world }: Site) => world.ask(address) as Answer<T>;
