// What a group refers to.
import { asText, type Scalar, type Site } from "../../core/declare/index.ts";
import { link, parseReference } from "../../google/kinds/link.ts";
import { withoutUniqueId } from "./template-key.ts";

const template = link("instanceTemplates", { within: ["global", "regions"] });

/** The id of the template that a link names. */
export const templateIdOf = (value: string, site: Site): string =>
  String(template.canonical?.(withoutUniqueId(value), site));

/** The API answers with the template's name alone, and no template can be made again while a group uses it. */
export const templateLink: Scalar<string> = {
  ...template,
  spelling: `${template.spelling} \`self_link_unique\` equals \`self_link\`.`,
  expects: (value) => template.expects?.(withoutUniqueId(value)),
  canonical: templateIdOf,
  absent: (value, site) => template.absent?.(withoutUniqueId(value), site),
  // The number in place of the name makes the API refuse a later template of that name.
  encode(value, site) {
    const [path, id] = [template.expand(withoutUniqueId(value), site), /\?uniqueId=(\d+)$/.exec(value)?.[1]];
    return id ? path.replace(/[^/]+$/, id) : path;
  },
};

const current = link("healthChecks", { within: ["global", "regions"] });
const LEGACY = new Map(
  ["httpHealthChecks", "httpsHealthChecks"].map((name) => [name, link(name, { within: ["global"] })]),
);
const checkKindOf = (value: string) => LEGACY.get(asText(parseReference(value)?.collection)) ?? current;

export const healthCheckLink: Scalar<string> = {
  ...current,
  expects: (value) => checkKindOf(value).expects?.(value),
  canonical: (value, site) => checkKindOf(value).canonical?.(value, site) ?? value,
  // A look-up of a legacy check would need a permission of its own.
  absent: (value, site) => (checkKindOf(value) === current ? current.absent?.(value, site) : undefined),
  encode: (value, site) => checkKindOf(value).expand(value, site),
};

/** It is never looked up, which spares a role the permission for that. */
export const targetPoolLink = { ...link("targetPools", { within: ["regions"] }), absent: undefined };
