// A report for strangers, and a released format. Nothing is taken out of a text here. Each word in the result is one
// of Steady's own, which the comparison only selects, and the rest are numbers.
import { type Fields, fieldsAlong } from "../../core/declare/field.ts";
import type { Path } from "../../core/value.ts";
import { declarationOf, JUDGED_TYPES } from "../../provider/incumbent/cost.ts";
import { NAMES } from "../../terraform/dropin/files.ts";
import type { Comparison, Notice } from "./report.ts";
import { OUTPUT } from "./sides.ts";

const SCRUBBED_FORMAT = "steady-compare-scrubbed";
const SCRUBBED_VERSION = 1;
const OTHER = "other";

const COLLECTIONS = [
  ..."acceleratorTypes addresses clusters diskTypes disks globalOperations healthChecks images instances".split(" "),
  ..."instanceGroupManagers instanceGroups instanceTemplates instantSnapshots licenses machineTypes".split(" "),
  ..."networkAttachments networks operations projects publicDelegatedPrefixes regionOperations regions".split(" "),
  ..."regionSecurityPolicies reservations resourcePolicies snapshots storagePools subnetworks zoneOperations".split(
    " ",
  ),
];
const PERMISSION_PARTS = [["compute", "container"], COLLECTIONS, ["get", "getFromFamily", "list"]];

/** The first that matches a message names its cause. */
const CAUSES: [string, RegExp][] = [
  ["disruption", /\(disruption: \w+\)$/m],
  ["invalid_plan", /Provider produced (an )?(invalid|inconsistent)/],
  ["provider_crashed", /Plugin did not respond|did not answer|Failed to load plugin/],
  ["credentials", /credentials/i],
  ["permission", /(HTTP|Error) 403/],
  ["not_found", /(HTTP|Error) 404/],
  ["api_error", /HTTP \d{3}|Gave up after/],
  ["cap", /max_disruption = "\w+"$|under a cap/m],
  ["drift", /was changed outside of its config/],
  ["prevent_destroy", /lifecycle\.prevent_destroy|prevent_destroy set/],
  ["protection", /may not be deleted/],
  ["restart_forbidden", /needs a restart, which is not allowed/],
  ["loss", /would lose/],
  ["expected_failure", /expected to fail/],
  ["left_to_upstream", /left to hashicorp\/google/],
  ["invalid_value", /^(Invalid|Missing|Conflicting)/],
];

const among = (allowed: readonly string[], given: string | undefined) => allowed.find((one) => one === given) ?? OTHER;
const typeOf = (type: string) => among([...JUDGED_TYPES, OUTPUT], type);
const versionOf = (text: string) => /^\d{1,4}\.\d{1,4}\.\d{1,4}/.exec(text)?.[0] ?? OTHER;

/** The declared names along a path. A map's key is the user's, and so may be the name of a field that we lack. */
function fieldOf(type: string, path: Path): string {
  const steps = path.filter((step) => typeof step === "string");
  const declared = fieldsAlong(declarationOf(type)?.fields ?? {}, steps).filter(Boolean).length;
  return [...steps.slice(0, declared), ...(declared < steps.length ? ["*"] : [])].join(".");
}

const namesIn = (fields: Fields): string[] =>
  Object.entries(fields).flatMap(([name, { kind }]) => [name, ...("fields" in kind ? namesIn(kind.fields) : [])]);

function scrubNotice({ type, summary, detail }: Notice) {
  const text = `${summary}\n${detail}`;
  // Only fields with "_" in their names, which neither a plain word nor an object's name can select.
  const words = new Set(text.split(/[^\w-]+/));
  const mentioned = namesIn(declarationOf(type)?.fields ?? {}).filter((name) => name.includes("_") && words.has(name));
  return {
    type: typeOf(type),
    cause: CAUSES.find(([, pattern]) => pattern.test(text))?.[0] ?? OTHER,
    fields: [...new Set(mentioned)],
  };
}

export function scrubbed(comparison: Comparison) {
  const compared: Record<string, number> = {};
  for (const [type, count] of Object.entries(comparison.compared)) {
    compared[typeOf(type)] = (compared[typeOf(type)] ?? 0) + count;
  }
  return {
    format: SCRUBBED_FORMAT,
    version: SCRUBBED_VERSION,
    steady_version: versionOf(comparison.steady_version),
    engine_version: versionOf(comparison.engine_version),
    providers: comparison.providers.map(({ source, version }) => ({
      name: among(NAMES, source.split("/").at(-1)),
      version: versionOf(version),
    })),
    seconds: { incumbent: comparison.seconds.incumbent, steady: comparison.seconds.steady },
    compared,
    not_compared: comparison.not_compared,
    findings: comparison.findings.map(({ kind, certain, type, incumbent, steady, fields }) => ({
      kind,
      certain,
      type: typeOf(type),
      incumbent: { action: incumbent.action, level: incumbent.level },
      steady: { action: steady.action, level: steady.level },
      fields: fields.map(({ path, from, to, relation }) => ({
        field: fieldOf(type, path),
        from: from.shape,
        to: to.shape,
        relation,
      })),
    })),
    permissions: comparison.permissions.map(({ permission, requests }) => ({
      permission: PERMISSION_PARTS.map((allowed, index) => among(allowed, permission.split(".")[index])).join("."),
      requests,
    })),
    errors: comparison.errors.map(scrubNotice),
    warnings: comparison.warnings.map(scrubNotice),
    incumbent_errors: comparison.incumbent_errors.map((one) => ({ ...scrubNotice(one), steady_too: one.steady_too })),
  };
}
