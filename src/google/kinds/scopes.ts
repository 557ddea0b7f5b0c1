import { setOf } from "../../core/declare/kind.ts";
import { text } from "../../core/declare/scalars.ts";
import type { Maybe } from "../../core/declare/state.ts";
import { asText, hasUnknown, UNKNOWN } from "../../core/value.ts";

const NODE_BASICS = [
  "devstorage.read_only",
  "logging.write",
  "service.management.readonly",
  "servicecontrol",
  "trace.append",
];

/** The aliases that gcloud and the incumbent take. The API knows only full URLs. */
const ALIASES = new Map<string, string[]>([
  ["gke-default", [...NODE_BASICS, "monitoring"]],
  ["default", [...NODE_BASICS, "monitoring.write", "pubsub"]],
  ...Object.entries({
    bigquery: "bigquery",
    "cloud-platform": "cloud-platform",
    "cloud-source-repos": "source.full_control",
    "cloud-source-repos-ro": "source.read_only",
    "compute-ro": "compute.readonly",
    "compute-rw": "compute",
    datastore: "datastore",
    "logging-write": "logging.write",
    monitoring: "monitoring",
    "monitoring-read": "monitoring.read",
    "monitoring-write": "monitoring.write",
    pubsub: "pubsub",
    "service-control": "servicecontrol",
    "service-management": "service.management.readonly",
    sql: "sqlservice",
    "sql-admin": "sqlservice.admin",
    "storage-full": "devstorage.full_control",
    "storage-ro": "devstorage.read_only",
    "storage-rw": "devstorage.read_write",
    taskqueue: "taskqueue",
    trace: "trace.append",
    "useraccounts-ro": "cloud.useraccounts.readonly",
    "useraccounts-rw": "cloud.useraccounts",
    "userinfo-email": "userinfo.email",
  }).map(([alias, scope]): [string, string[]] => [alias, [scope]]),
]);

export const expandScope = (scope: string): string[] =>
  ALIASES.get(scope)?.map((name) => `https://www.googleapis.com/auth/${name}`) ?? [scope];

const OPENID_SCOPES = ["openid", "email", "profile"];

export const scopes = setOf({
  ...text,
  spelling: "An alias, such as `cloud-platform` or `gke-default`, equals the URLs that it stands for.",
  expects: (value: string) =>
    ALIASES.has(value) || OPENID_SCOPES.includes(value) || value.startsWith("https://")
      ? undefined
      : `a scope's URL, or one of ${[...ALIASES.keys()].join(", ")}`,
});

type Scopes = Maybe<readonly Maybe<string>[]>;

/** One alias may stand for several scopes, so the whole set is expanded before it is compared or sent. */
export const expandScopes = (configured: Scopes): Scopes => {
  if (hasUnknown(configured)) return UNKNOWN;
  return Array.isArray(configured)
    ? [...new Set(configured.flatMap((scope) => expandScope(asText(scope))))]
    : configured;
};
