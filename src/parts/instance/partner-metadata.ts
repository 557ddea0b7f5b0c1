import {
  asText,
  entryOf,
  type Maybe,
  mapOf,
  mapValues,
  optional,
  type Scalar,
  type Site,
  shared,
  text,
} from "../../core/declare/index.ts";
import type { Instance } from "../../google/types.ts";

const MAX_DEPTH = 64;

export const isJsonObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isDeeperThan = (depth: number, value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((entry) => isDeeperThan(depth - 1, entry)));

function parse(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return isJsonObject(value) && !isDeeperThan(MAX_DEPTH, value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const withSortedKeys = (value: unknown): string =>
  JSON.stringify(value, (_, inner: unknown) =>
    isJsonObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

const namespace: Scalar<string> = {
  ...text,
  spelling: "Parsed JSON is compared.",
  expects(json) {
    const { entries = {}, ...others } = parse(json) ?? { entries: null };
    const fits = isJsonObject(entries) && Object.keys(others).length === 0;
    return fits ? undefined : `JSON of the form {"entries": {…}}, nested at most ${MAX_DEPTH} deep`;
  },
  canonical: (json) => withSortedKeys(parse(json) ?? json),
};

type Namespaces = Readonly<Record<string, Maybe<string>>>;

/** A text that still says the same stays as the config spelt it. */
const read = ({ partnerMetadata }: Instance, { owner }: Site<{ partner_metadata: Maybe<Namespaces> }>) =>
  mapValues(partnerMetadata ?? {}, (entries, name) => {
    const [held, live] = [asText(entryOf(owner.partner_metadata, name)), withSortedKeys(entries)];
    return withSortedKeys(parse(held)) === live ? held : live;
  });

function write(body: Instance, namespaces: Record<string, string>): void {
  body.partnerMetadata = mapValues(namespaces, (json) => parse(json) ?? {});
}

export const partnerMetadataField = optional(
  mapOf(namespace),
  "JSON that the guest can read, by namespace. Namespaces that others add are kept.",
  { api: { read, write }, unset: shared(), beta: true },
);
