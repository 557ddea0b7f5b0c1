// The words for a verdict.
import { type Diagnostic, error, warning } from "../diagnostic.ts";
import type { Level } from "../level.ts";
import { showPath, showPaths } from "../value.ts";
import { approval } from "./allow.ts";
import type { Cost, Outcome } from "./cost.ts";
import { showLosses } from "./loss.ts";
import type { Policy, Refusal, Subject } from "./verdict.ts";

/** Not in the future tense: under -auto-approve the engines print a plan's warnings only after the apply. */
const OUTCOMES: Record<Outcome, string> = {
  change: "may fail to change",
  interrupt: "loses something that may be in use",
  restart: "is restarted by this change",
  roll: "has its nodes re-created by this change",
  pool: "loses a node pool by this change",
  members: "has VMs disrupted by this change",
  stop: "is stopped by this change",
  suspend: "is suspended by this change",
  down: "is restarted or stopped by this change",
  swap: "has its boot disk swapped by this change",
  replace: "is replaced by this change",
  delete: "is deleted by this change",
};

const line = (label: string, text: string) => (text ? [`${label}: ${text}`] : []);

function detailOf({ outcome, causes, calls, losses, notes, obstacles }: Cost, { defaults }: Policy): string {
  // No engine tells a provider in which order it will replace.
  const reversed =
    defaults.engine === "pulumi" ? "for most objects with a generated name" : "under create_before_destroy";
  const order = outcome === "replace" && calls.length > 1 ? ` (the create comes first ${reversed})` : "";
  return [
    ...line("Caused by", showPaths(causes)),
    ...line("Calls", calls.join(", ") + order),
    ...line("Lost", showLosses(losses).join("; ")),
    ...notes,
    ...obstacles.flatMap((one) =>
      one.kind === "expectedFailure" ? `The apply is expected to fail. ${one.reason}` : [],
    ),
  ].join("\n");
}

export function wordWarnings({ title }: Subject, cost: Cost, policy: Policy): Diagnostic[] {
  if (
    cost.level === "live" &&
    cost.outcome !== "swap" &&
    !cost.obstacles.some(({ kind }) => kind === "expectedFailure")
  ) {
    return cost.advice.map((advice) => warning(`Check the change to ${title}`, advice));
  }
  // The engines fold warnings with one summary into the first, and keep each in their JSON output.
  if (policy.brief) {
    const lost = showLosses(cost.losses).join("; ");
    return [warning("More objects are deleted by this plan (disruption: replace)", `${title}. Lost: ${lost}`)];
  }
  return [
    warning(`${title} ${OUTCOMES[cost.outcome]} (disruption: ${cost.level})`, detailOf(cost, policy), cost.causes[0]),
  ];
}

export function wordRefusal(refusal: Refusal, subject: Subject, cost: Cost, policy: Policy): Diagnostic {
  const [summary, reason] = explain(refusal, subject, cost, policy);
  return error(`${subject.title} ${summary}`, `${reason}\n\n${detailOf(cost, policy)}`.trim(), cost.causes[0]);
}

const CHANGED = "has changed since the plan";

function explain(refusal: Refusal, subject: Subject, cost: Cost, { defaults }: Policy): [string, string] {
  // On a line of its own and indented, so that the engine does not wrap it and it can be copied.
  const approve = (level: Level) => `\n\n  ${approval(subject.names[0] ?? "", level, defaults)}`;
  switch (refusal.kind) {
    case "cap": {
      const source = subject.cap ? "this resource" : "the provider or in STEADY_MAX_DISRUPTION";
      const reach = cost.requested ? ", and cap_deletes extends it to deletes" : "";
      const raise = cost.outcome === "delete" ? "first apply" : "set";
      return [
        `needs a change at level ${cost.level}, above max_disruption = "${refusal.cap}"`,
        `The cap is set on ${source}${reach}. To allow the change, ${raise} max_disruption = "${cost.level}" on ` +
          `this resource, or plan and apply with:${approve(cost.level)}`,
      ];
    }
    case "unknownCap":
      return [
        `cannot be ${cost.outcome === "delete" ? "deleted" : "replaced"} under a cap that is not known yet`,
        "The engine would delete it before max_disruption is known.",
      ];
    case "protection":
      if (cost.outcome === "delete") return ["may not be deleted", refusal.reason];
      if (cost.outcome === "swap") {
        const keep = "Or set boot_disk.auto_delete = false, and the swap keeps the old disk.";
        return ["is protected, so a swap may not delete its boot disk", `${refusal.reason} ${keep}`];
      }
      return [
        cost.requested ? "cannot be replaced, as it may not be deleted" : "must be replaced, but may not be deleted",
        refusal.reason,
      ];
    case "restartForbidden":
      return ["needs a restart, which is not allowed", refusal.reason];
    case "storedData":
      return [
        "would lose stored data",
        `To accept the loss, set max_disruption = "replace" on this resource, or plan and apply with:${approve("replace")}`,
      ];
    case "declaredValue": {
      const { path = [], object } = refusal.loss;
      return [
        "would lose a value that its config declares",
        `${showPath(path)} is "${object}", which nothing reserves. This change releases it, and it cannot be asked ` +
          "for again. Reserve it first, with a google_compute_address that has this address, or stop declaring it.",
      ];
    }
    case "drift": {
      const field = showPath(refusal.path);
      return [
        `was changed outside of its config, and undoing that would destroy ${cost.outcome === "pool" ? "a pool" : "it"}`,
        `No edit of the config asks for this replacement: the live ${field} has changed. To keep the object, set ` +
          `${field} = ${refusal.now}, or add it to ignore_changes. To replace it all the same, plan and apply ` +
          `with:${approve("replace")}`,
      ];
    }
    case "harsher":
      return [
        CHANGED,
        `The change would now need level "${cost.level}", and the plan allowed "${refusal.announced}". Plan again.`,
      ];
    case "unannounced":
      return [
        CHANGED,
        `The change would now lose what the plan did not name: ${showLosses(refusal.losses).join("; ")}. Plan again.`,
      ];
  }
}
