// The details that help a reviewer decide: where a change comes from, and what it was measured against.
import type { Engine } from "../change.ts";
import type { Limit } from "../limit.ts";
import type { Entry } from "../report.ts";
import type { Detail } from "./wording.ts";

const MOST_FIELDS = 20;

export const valueLines = ({ values, values_omitted }: Entry): string[] => [
  ...values.map(({ field, before, after }) => `${field}: ${before} -> ${after}`),
  ...(values_omitted > 0 ? [`and ${values_omitted} more`] : []),
];

export function driftDetail({ action, reverts_drift }: Entry): Detail[] {
  if (!reverts_drift) return [];
  const { only, fields } = reverts_drift;
  const label = "Drift";
  if (action === "create") return [{ label, text: "It was deleted outside of the config, and this creates it again." }];
  const subject = action === "replace" ? "The replacement" : "This";
  if (only) return [{ label, text: `${subject} only reverts what was changed outside of the config.` }];
  const more = fields.length > MOST_FIELDS ? ` and ${fields.length - MOST_FIELDS} more` : "";
  const named = fields.slice(0, MOST_FIELDS).join(", ") + more;
  return [{ label, text: `In part, this reverts what was changed outside of the config: ${named}` }];
}

export function renameDetail({ action, address, same_object_as: other }: Entry, engine: Engine): Detail[] {
  if (!other) return [];
  const label = "Perhaps renamed";
  if (action === "create") return [{ label, text: "It looks like an object that this plan deletes:", lines: [other] }];
  const text = "The plan creates what looks like the same object. To keep this one,";
  return engine === "pulumi"
    ? [
        {
          label,
          text: `${text} give the new resource an alias:`,
          lines: [other, `aliases: [${JSON.stringify(address)}]`],
        },
      ]
    : [{ label, text: `${text} add a moved block with:`, lines: [`from = ${address}`, `to   = ${other}`] }];
}

const SOURCES: Record<Limit["set_by"], [label: string, text: string]> = {
  max_disruption: ["Cap", "set with --max-disruption"],
  resource: ["Cap", "set on the resource"],
  provider: ["Cap", "set on the provider"],
  unknown_cap: ["Cap", "as the plan does not show the value of the cap in the config"],
  provider_allow: ["Approved", "by the provider's allow"],
  allow: ["Approved", "with --allow"],
};

export function limitDetail({ level, limit }: Entry): Detail[] {
  if (!limit || level === "live") return [];
  const [label, source] = SOURCES[limit.set_by];
  const text = `Up to ${limit.level}, ${source}`;
  if (limit.neighbour) return [{ label, text: `${text}, for an object that this disturbs:`, lines: [limit.neighbour] }];
  return limit.set_by === "max_disruption" ? [] : [{ label, text: `${text}.` }];
}
