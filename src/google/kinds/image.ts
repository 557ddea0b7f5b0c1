import type { Scalar } from "../../core/declare/kind.ts";
import { advising, type Difference, ignore, type Method, replace, when } from "../../core/declare/method.ts";
import type { Maybe } from "../../core/declare/state.ts";
import { InputError } from "../../core/diagnostic.ts";
import { ifKnown, knownText, type Site } from "../../core/scope.ts";
import { asText, isUnknown, type JsonObject, textAt } from "../../core/value.ts";
import { placeOf, projectId, projectOf } from "../place.ts";
import type { Disk, Image } from "../types.ts";
import { addressOfLink, relativePath, selfLink } from "./link.ts";

/** Where a name without a project is sought after the object's own project, by a word in it. First match wins. */
const PUBLIC_PROJECTS = [
  ["fedora-coreos", "fedora-coreos-cloud"],
  ["coreos", "coreos-cloud"],
  ["centos", "centos-cloud"],
  ["debian", "debian-cloud"],
  ["opensuse", "opensuse-cloud"],
  ["rhel", "rhel-cloud"],
  ["rocky-linux", "rocky-linux-cloud"],
  ["sles", "suse-cloud"],
  ["ubuntu", "ubuntu-os-cloud"],
  ["sql-", "windows-sql-cloud"],
  ["windows", "windows-cloud"],
  ["cos-", "cos-cloud"],
] as const;

interface Candidate {
  project: string;
  family: boolean;
  name: string;
}

const pathOf = ({ project, family, name }: Candidate) =>
  `projects/${project}/global/images/${family ? "family/" : ""}${name}`;

const FULL = /^(?:projects\/(\w[\w.:-]*)\/)?global\/images\/(family\/)?(\w[\w-]*)$/;
const SHORT = /^(?:(\w[\w.:-]*)\/)?(\w[\w-]*)$/;

/** What a spelling could mean, in the order in which the incumbent tries them. */
function candidatesOf(spelling: string, site: Site): Candidate[] {
  const full = FULL.exec(relativePath(spelling));
  if (full) return [{ project: full[1] ?? projectOf(placeOf(site)), family: Boolean(full[2]), name: asText(full[3]) }];
  const [, prefix, name] = SHORT.exec(spelling) ?? [];
  if (!name) return [];
  const known = PUBLIC_PROJECTS.find(([word]) => name.includes(word))?.[1];
  const projects = prefix && prefix !== "family" ? [prefix] : [projectOf(placeOf(site)), ...(known ? [known] : [])];
  const forms = prefix === "family" ? [true] : [false, true];
  return projects.flatMap((project) => forms.map((family) => ({ project, family, name })));
}

const isConcrete = (spelling: string) => FULL.test(relativePath(spelling)) && !spelling.includes("/images/family/");

/** The first candidate that exists, with the image that it gives today. */
function locate(
  spelling: string,
  site: Site,
): (Candidate & { image: JsonObject }) | { missing: boolean; message: string } {
  const candidates = candidatesOf(spelling, site);
  for (const candidate of candidates) {
    const answer = site.world.ask(addressOfLink(pathOf(candidate)));
    if (answer.status === "found") return { ...candidate, image: answer.body };
    if (answer.status === "forbidden") return { missing: false, message: answer.message };
  }
  return { missing: true, message: `There is no ${candidates.map(pathOf).join(", and no ")}.` };
}

/** The image that a spelling gives today. */
export function findImage(spelling: string, site: Site): Image | undefined {
  const found = locate(spelling, site);
  return "image" in found ? (found.image as Image) : undefined;
}

/** What `matches` asks about this image if the config names a family. A private image might be forbidden to us. */
export function publicImageLookUps(live: Maybe<string>): string[] {
  const [, project, family, name] = FULL.exec(relativePath(asText(live))) ?? [];
  const isPublic = project && PUBLIC_PROJECTS.some(([, known]) => known === project);
  return isPublic && name && !family ? [addressOfLink(pathOf({ project, family: false, name }))] : [];
}

const notFound = (spelling: string, message: string, { path }: Site) =>
  new InputError(`Cannot find the image or image family "${spelling}"`, message, path);

function matches(spelling: string, live: string, site: Site): boolean | { unsure: string } {
  const [held] = candidatesOf(live, site);
  const candidates = candidatesOf(spelling, site).filter(({ project }) => projectId(project, site) === held?.project);
  if (candidates.some(({ family, name }) => !family && name === held?.name)) return true;
  if (held ? candidates.length === 0 : site.world.memory.ownership?.declared) return false;

  const answer = held && site.world.ask(addressOfLink(pathOf(held)));
  const heldFamily = answer?.status === "found" ? textAt(answer.body, "family") : "";
  if (heldFamily) return candidates.some(({ family, name }) => family && name === heldFamily);
  const wanted = held && locate(spelling, site);
  if (wanted && "image" in wanted && !wanted.family) return false;
  if (!answer) return { unsure: "the disk does not say which image it came from" };
  return {
    unsure: `its image ${held.name} ${{ found: "has no family", missing: "is deleted", forbidden: "is unreadable" }[answer.status]}`,
  };
}

export const image: Scalar<string> = {
  ...selfLink,
  spelling:
    "An image or a family, as a name, `PROJECT/NAME`, `family/NAME`, a path or a link. " +
    "A family is satisfied by any of its images, so a newer image is no change.",
  expects: (value) =>
    FULL.test(relativePath(value)) || SHORT.test(value)
      ? undefined
      : "an image or family, such as debian-cloud/debian-12 or projects/PROJECT/global/images/NAME",
  canonical(value, site) {
    const [only] = isConcrete(value) ? candidatesOf(value, site) : [];
    return only ? pathOf({ ...only, project: projectId(only.project, site) }) : value;
  },
  absent(value, site) {
    const found = locate(value, site);
    // A short spelling cannot be sent without a look-up, so being forbidden to look stops a create too.
    if ("missing" in found) return found.missing || candidatesOf(value, site).length > 1 ? found.message : undefined;
    const state = textAt(found.image, "deprecated", "state");
    return ["OBSOLETE", "DELETED"].includes(state)
      ? `The image is ${state}, so no disk can be made from it.`
      : undefined;
  },
  selector: {
    is: (value) => !isConcrete(value),
    matches,
    meaning(value, site) {
      const [first, second] = candidatesOf(value, site);
      const found = second ? locate(value, site) : first;
      return found && "name" in found ? pathOf({ ...found, project: projectId(found.project, site) }) : value;
    },
  },
  encode(value, site) {
    const [first, second] = candidatesOf(value, site);
    const found = second ? locate(value, site) : first;
    if (found && "message" in found) throw notFound(value, found.message, site);
    return found ? pathOf(found) : value;
  },
};

/** An image or a family that is kept as such, as in a template. It may be gone by now, so nothing is looked up. */
export const imageReference: Scalar<string> = {
  ...image,
  spelling:
    "An image or a family, as a name, `PROJECT/NAME`, `family/NAME`, a path or a link. A family stays a family.",
  decode(json, site) {
    const [only, other] = candidatesOf(asText(json), site);
    return only && !other ? pathOf(only) : asText(json);
  },
  selector: {
    is: (value) => !isConcrete(value),
    matches(spelling, live, site) {
      const pathsOf = (value: string) =>
        candidatesOf(value, site).map((one) => pathOf({ ...one, project: projectId(one.project, site) }));
      return pathsOf(spelling).some((wanted) => pathsOf(live).includes(wanted));
    },
  },
};

const NAME_THE_FAMILY =
  "If the config only follows the newest image, name the family instead of one of its images: " +
  "a newer image is then no change";

function adviseOnImage({ from, to, after }: Difference): string | undefined {
  if (isUnknown(to)) return `${NAME_THE_FAMILY}.`;
  const spelling = knownText(to);
  const wanted = spelling ? ifKnown(() => locate(spelling, after)) : undefined;
  if (!wanted || !("image" in wanted) || wanted.family || !wanted.image.family) return undefined;
  const family = `${wanted.project}/${textAt(wanted.image, "family")}`;
  const stillFits = matches(
    pathOf({ ...wanted, family: true, name: textAt(wanted.image, "family") }),
    asText(from),
    after,
  );
  return stillFits === false ? undefined : `${NAME_THE_FAMILY} (image = "${family}").`;
}

export const imageMethods: readonly Method<unknown, Difference>[] = [
  when(
    "the disk no longer says which image it came from",
    ({ from }) => from === null,
    advising(
      ignore,
      "The disk no longer says which image it came from, so Steady cannot tell whether this one differs.",
    ),
  ),
  advising(replace, adviseOnImage),
];

/** A disk loses its `sourceImage` when the image is deleted. State then keeps the link, or says "not known". */
export function readSourceImage(disk: Disk, { owner }: Site<{ image: Maybe<string> }>, isBootDisk = false) {
  if (disk.sourceImage) return disk.sourceImage;
  if (isConcrete(asText(owner.image))) return asText(owner.image);
  const otherSource = disk.sourceSnapshot ?? disk.sourceSnapshotId ?? disk.sourceDisk ?? disk.sourceInstantSnapshot;
  // Licences come from an image, unless the state knows better.
  const licensed = disk.licenses && owner.image !== "";
  return disk.sourceImageId || (!otherSource && (isBootDisk || licensed)) ? null : undefined;
}
