import { isDeepStrictEqual } from "node:util";

export interface Difference {
  /** Without list indices. */
  path: string;
  incumbent: unknown;
  steady: unknown;
}

export const isRecord = (value): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isBlank = (value) =>
  typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;

/** The innermost places where two JSON values differ. */
export function differences(incumbent, steady, path = ""): Difference[] {
  if (isDeepStrictEqual(incumbent, steady)) return [];
  if (isRecord(incumbent) && isRecord(steady)) {
    const keys = new Set([...Object.keys(incumbent), ...Object.keys(steady)]);
    return [...keys].flatMap((key) => differences(incumbent[key], steady[key], path ? `${path}.${key}` : key));
  }
  if (Array.isArray(incumbent) && Array.isArray(steady) && incumbent.length === steady.length) {
    return incumbent.flatMap((item, index) => differences(item, steady[index], path));
  }
  return [{ path, incumbent, steady }];
}

/** Rebuilds a JSON value from the leaves up. What `change` makes undefined is dropped. */
export function rewrite(value, change: (value, key: string) => unknown, key = "") {
  if (Array.isArray(value)) {
    const items = value.map((item) => rewrite(item, change, key));
    return change(
      items.filter((item) => item !== undefined),
      key,
    );
  }
  if (!isRecord(value)) return change(value, key);
  const entries = Object.entries(value).map(([name, item]) => [name, rewrite(item, change, name)]);
  return change(Object.fromEntries(entries.filter(([, item]) => item !== undefined)), key);
}

const PICKED: [RegExp, string][] = [
  [/^\d{15,20}$/, "<id>"],
  [/(?<=uniqueId=|instanceTemplates\/)\d+$/, "<id>"],
  [/^20[2-8]\d-\d\d-\d\dT[\d:.]+(Z|[-+][\d:]+)$/, "<time>"],
  [/^[\w+/-]{11}=$/, "<fingerprint>"],
  [/^\d+\.\d+\.\d+\.\d+(?=(\/\d+)?$)/, "<ipv4>"],
  [/^[\da-f]{4}:[\da-f:]+(?=(\/\d+)?$)/, "<ipv6>"],
  [/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/, "<etag>"],
  [/-[\da-f]{8}-grp$/, "-<hash>-grp"],
  [/(?<=-)20\d{6}[\da-f]*/, "<suffix of name_prefix>"],
];

/** Hides what is picked anew in each run. Any text that `declared` holds stays. */
export const withoutPicks = (value, declared: string) =>
  rewrite(value, (leaf, key) =>
    key === "instance_group_manager_id" || key === "is_stable"
      ? typeof leaf
      : typeof leaf !== "string" || declared.includes(`"${leaf}"`)
        ? leaf
        : PICKED.reduce((text, [pattern, name]) => text.replace(pattern, name), leaf),
  );

const UNORDERED = ["items", "scopes", "values", "guestOsFeatures", "oauthScopes", "locations", "zones", "machineTypes"];
/** Left out, these do not mean false. */
const FALSE_COUNTS = ["automaticRestart", "enableVtpm", "enableIntegrityMonitoring", "cpuCfsQuota"];

/** A request as the API understands it: zero is unset, numbers are text, links are relative and sets have no order. */
export const meaningOf = (body, project: string) =>
  rewrite(body, (value, key) => {
    if (isBlank(value) && !(value === false && FALSE_COUNTS.includes(key))) return undefined;
    if (Array.isArray(value) && UNORDERED.includes(key)) {
      return value.toSorted((a, b) => sortKey(a).localeCompare(sortKey(b)));
    }
    if (typeof value === "number") return String(value);
    if (typeof value !== "string") return value;
    return value.replace(/^https?:\/\/[^/]+\/compute\/v1\//, "").replace(`projects/${project}/`, "");
  });

const sortKey = (item) => JSON.stringify(isRecord(item) ? Object.entries(item).sort() : item);
