// A template has no zone, so it holds names where a VM holds links.
import { asText, type Scalar, text } from "../../core/declare/index.ts";
import { catalogued, diskLink, parseReference, policyLink, relativePath, selfLink } from "../../google/kinds/link.ts";
import { lastSegment, placeOf, projectOf, providerDefault, settingsOf } from "../../google/place.ts";

/** The API takes only the name, which it looks up where each VM is made. */
export const byName = ({ expects, spelling, canonical }: Scalar<string>): Scalar<string> => ({
  ...text,
  expects,
  spelling,
  canonical,
  encode: lastSegment,
});

export const policyName = byName({
  ...policyLink,
  spelling: "A name, a partial path or a link.",
  canonical: lastSegment,
});

/** Two references agree unless a part that both spell out differs. A bare name is never a regional object's. */
function agree(one: string, other: string): boolean {
  const [first, second] = [parseReference(one), parseReference(other)];
  if (!first || !second || (first.within ?? "zones") !== (second.within ?? "zones")) return false;
  return (["project", "location", "name"] as const).every(
    (part) => !first[part] || !second[part] || first[part] === second[part],
  );
}

const anyZone = ({ expects }: Scalar<string>): Scalar<string> => ({
  ...selfLink,
  spelling: "A name, a partial path or a link. A name fits that name in any zone.",
  expects,
  selector: { is: () => true, matches: agree },
});

/** It is sent as written: a name means the disk in each VM's zone, and a link that one disk. */
export const sourceDisk = anyZone(diskLink);

export const storagePool: Scalar<string> = {
  ...anyZone(catalogued("storagePools")),
  decode: (json) => relativePath(asText(json)),
  encode(value, site) {
    const { project = projectOf(placeOf(site)), location, name } = parseReference(value) ?? {};
    const zone = location ?? lastSegment(asText(providerDefault(settingsOf(site.world), "zone")));
    return `projects/${project}/zones/${zone}/storagePools/${name}`;
  },
};
