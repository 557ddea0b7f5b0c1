// Where two plans of one state differ.
import { fieldsAlong } from "../../core/declare/field.ts";
import { exceeds } from "../../core/level.ts";
import { at, hasUnknown, overlap, type Path, textAt } from "../../core/value.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { differs, withoutOutputs } from "../../provider/plan-values.ts";
import { VERSION } from "../../provider/version.ts";
import type { Plans } from "./both.ts";
import { fieldChange } from "./fields.ts";
import { type Hide, hiding } from "./hiding.ts";
import { type Meaning, meaningAt } from "./meaning.ts";
import { errorsOf, type Message } from "./plan.ts";
import {
  COMPARISON_FORMAT,
  COMPARISON_VERSION,
  type Comparison,
  type Finding,
  KINDS,
  type Kind,
  type Notice,
} from "./report.ts";
import { announcedIn, type Fate, fatesIn, OUTPUT } from "./sides.ts";

/** A finding's kind, the paths in one of the plans that show it, and whether that kind is known to be right. */
type Difference = [kind: Kind, fate: Fate, paths: Path[], certain?: boolean];

const COPY_PATH = "A value holds the absolute path of the copy, so your own plan may not have this change.";
const UNHEARD = "The engine may not show Steady's warning of this replacement. `steady explain` says what it costs.";
const KNOCK_ON = "Steady does not plan this type. The difference comes from a value of another object.";

/** Two plans may order the entries of a set differently. */
const names = (path: Path) => path.filter((step) => typeof step === "string");
const onlyIn = (fate: Fate, other: Fate) =>
  fate.paths.filter((path) => !other.paths.some((theirs) => overlap(names(path), names(theirs))));

/** Without the values that only follow a change, such as a fingerprint or the IP after a restart. */
function decided(fate: Fate, paths: Path[]): Path[] {
  const fields = declarationOf(fate.type)?.fields ?? {};
  const isOutput = (path: Path) => fieldsAlong(fields, path).some((field) => field?.role === "output" && !field.via);
  return paths.filter((path) => !isOutput(path) && !hasUnknown(at(fate.after, ...path)));
}

/** The engine drops a provider's warning about such a replacement, and Steady can pass it on only with a later object. */
const isOrdered = ({ entry }: Fate) =>
  entry?.judged_as != null && ["replace_by_request", "replace_by_triggers"].includes(entry.action_reason ?? "");

/** What only the incumbent changes, field by field. */
function dropped(theirs: Fate, paths: Path[]): Difference[] {
  const written = withoutOutputs(declarationOf(theirs.type)?.fields ?? {}, paths);
  if (written.length === 0) return [["left_alone", theirs, [], false]];
  const meanings = written.map((path) => meaningAt(theirs, path));
  const having = (meaning: Meaning) => written.filter((_, index) => meanings[index] === meaning);
  const all: Difference[] = [
    ["phantom", theirs, having("same")],
    ["left_alone", theirs, having("different")],
    ["left_alone", theirs, having("unsure"), false],
  ];
  return all.filter(([, , some]) => some.length > 0);
}

function differencesOf(theirs: Fate, ours: Fate): Difference[] {
  const edits = (fate: Fate) => fate.action === "update" || fate.action === "replace";
  if (ours.action === "none") {
    if (theirs.action === "none") return [];
    return edits(theirs) ? dropped(theirs, theirs.paths) : [["missing", theirs, theirs.paths]];
  }
  const isSpared = theirs.action === "replace" && ours.action === "update";
  if (ours.action !== theirs.action && !isSpared) return [["extra", ours, ours.paths]];

  const [mine, other] = [ours.level ?? "live", theirs.level ?? "live"];
  const found: Difference[] = [];
  if (ours.action === "update" && !isSpared) {
    // A resource may spell the same value in two ways, but others read an output as it is.
    const isOtherwise = (path: Path) => {
      const wanted = at(theirs.after, ...path);
      return ours.type === OUTPUT && !hasUnknown(wanted) && differs(wanted, at(ours.after, ...path));
    };
    const added = decided(ours, [...new Set([...onlyIn(ours, theirs), ...ours.paths.filter(isOtherwise)])]);
    const spared = decided(theirs, onlyIn(theirs, ours));
    if (added.length > 0) found.push(["extra", ours, added]);
    if (spared.length > 0) found.push(...dropped(theirs, spared));
  }
  if (isSpared || exceeds(other, mine)) found.push(["avoided", theirs, theirs.paths]);
  else if (exceeds(mine, other) && !found.some(([kind]) => kind === "extra")) found.push(["extra", ours, ours.paths]);
  else if ((ours.announcements.length > 0 || isOrdered(ours)) && !exceeds(mine, other))
    found.push(["announced", ours, ours.paths]);
  return found;
}

function findingsOf(theirs: Fate, ours: Fate, hide: Hide, copyRoot: string): Finding[] {
  const { address, type } = theirs;
  return differencesOf(theirs, ours).map(([kind, fate, paths, certain = true]) => {
    const fields = declarationOf(type)?.fields;
    const shown = fields ? withoutOutputs(fields, paths) : paths;
    const isAboutChange = kind !== "phantom" && kind !== "left_alone";
    const said = isAboutChange ? ours.announcements.flatMap(({ summary, detail }) => [summary, detail]) : [];
    const notes = [
      ...said.flatMap((text) => hide(text).split("\n")),
      kind === "announced" && said.length === 0 ? UNHEARD : "",
      fields || type === OUTPUT || kind === "announced" ? "" : KNOCK_ON,
      shown.some((path) => JSON.stringify(at(fate.after, ...path) ?? null).includes(copyRoot)) ? COPY_PATH : "",
    ];
    return {
      kind,
      certain,
      address,
      type,
      incumbent: { action: theirs.action, level: theirs.level },
      steady: { action: ours.action, level: ours.level },
      fields: shown.map((path) => fieldChange(fate, path, hide)),
      notes: notes.filter(Boolean),
    };
  });
}

function tally(items: string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const item of items.toSorted()) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts];
}

export function comparisonOf({ incumbent, steady, providers, denied, copyRoot }: Plans): Comparison {
  const hide = hiding([incumbent.json, steady.json]);
  const [theirs, ours] = [fatesIn(incumbent), fatesIn(steady)];
  const [theyFailed, weFailed] = [errorsOf(incumbent).length > 0, errorsOf(steady).length > 0];
  const all = new Map([...ours, ...theirs]);
  // A plan that failed has no outputs to go by. A whole one leaves out what is gone from both cloud and config.
  const isCompared = ({ address, type }: Fate) =>
    !(theyFailed && (type === OUTPUT || !theirs.has(address))) &&
    !(weFailed && (type === OUTPUT || !ours.has(address)));
  const absent = (fate: Fate): Fate => ({ ...fate, action: "none", level: null, paths: [], announcements: [] });
  const compared = [...all.values()].filter(isCompared);
  const sideOf = (fates: Map<string, Fate>, fate: Fate) => fates.get(fate.address) ?? absent(fate);
  const findings = compared.flatMap((fate) => findingsOf(sideOf(theirs, fate), sideOf(ours, fate), hide, copyRoot));

  const keyOf = ({ address, summary }: Message) => JSON.stringify([address, summary]);
  const shared = new Set(incumbent.messages.map(keyOf));
  const inFindings = new Set(compared.flatMap((fate) => sideOf(ours, fate).announcements));
  const own = steady.messages.filter((message) => !shared.has(keyOf(message)) && !inFindings.has(message));
  const noticeOf = (message: Message): Notice => {
    // An announcement names its object, and one that is left over may have come with another.
    const address = announcedIn(message.summary) ? "" : message.address;
    return {
      address,
      type: all.get(address)?.type ?? "",
      summary: hide(message.summary),
      detail: hide(message.detail),
    };
  };
  const isObject = ({ type }: Fate) => type !== OUTPUT;
  return {
    format: COMPARISON_FORMAT,
    version: COMPARISON_VERSION,
    steady_version: VERSION,
    engine_version: textAt(incumbent.json, "terraform_version"),
    providers,
    seconds: { incumbent: incumbent.seconds, steady: steady.seconds },
    compared: Object.fromEntries(tally(compared.filter(isObject).map(({ type }) => type))),
    not_compared: [...all.values()].filter((fate) => isObject(fate) && !isCompared(fate)).length,
    findings: KINDS.flatMap((kind) => findings.filter((finding) => finding.kind === kind)),
    permissions: tally(denied).map(([permission, requests]) => ({ permission, requests })),
    errors: own.filter(({ severity }) => severity === "error").map(noticeOf),
    warnings: own.filter(({ severity }) => severity === "warning").map(noticeOf),
    incumbent_errors: errorsOf(incumbent).map((message) => ({
      ...noticeOf(message),
      steady_too: steady.messages.some((other) => keyOf(other) === keyOf(message)),
    })),
  };
}
