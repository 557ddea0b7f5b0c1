// Reads what `pulumi preview --json` prints.
import { InputError, messageOf } from "../../core/diagnostic.ts";
import { asList, asText, at, type JsonObject, textAt } from "../../core/value.ts";
import { PACKAGE } from "../../pulumi/names.ts";
import type { Action, PlanError, PlannedChange, Reading } from "../change.ts";
import { NO_SETTINGS } from "../configuration.ts";
import { surroundingsOf } from "../offline.ts";
import { objectOf, valuesIn } from "./change.ts";
import { providersOf } from "./providers.ts";
import { type Step, stepsOf } from "./step.ts";

/** The engine leaves out each key that would be empty. */
export const isPreview = (document: JsonObject): boolean =>
  "changeSummary" in document ||
  textAt(document, "steps", 0, "urn") !== "" ||
  ("duration" in document && "diagnostics" in document);

export function readPreview(preview: JsonObject): Reading {
  const all = stepsOf(preview);
  const errors = errorsIn(preview);
  const stack = all.filter(({ type }) => type === "pulumi:pulumi:Stack");
  // Its updates and deletes are the state's, and would be taken for the objects'.
  if (errors.length === 0 && stack.length > 0 && stack.every(({ op }) => op === "refresh")) {
    throw new InputError(
      "This is the preview of a refresh",
      "It changes no object. Run `pulumi preview --json --refresh`.",
    );
  }
  // Components and providers are no objects in any cloud.
  const steps = all.filter(
    ({ type, oldState, newState }) => (newState.custom ?? oldState.custom) !== false && !type.startsWith("pulumi:"),
  );
  const urnsOf = (op: string) =>
    new Set(steps.flatMap((step) => (step.op === op ? [step.urn, step.oldState.urn] : [])));
  const [replaced, refreshed] = [urnsOf("replace"), urnsOf("refresh")];
  const settingsOf = providersOf(preview, all);
  const objects = steps.flatMap(objectOf);
  const { facts } = surroundingsOf(objects);

  const changes = steps.flatMap((step): PlannedChange[] => {
    const { op, urn, type, oldState } = step;
    const previousAddress = oldState.urn && oldState.urn !== urn ? asText(oldState.urn) : null;
    const action = op === "delete-replaced" && replaced.has(urn) ? null : actionOf(step, previousAddress !== null);
    if (!action) return [];
    const providerName = type.slice(0, type.indexOf(":"));
    const providerSettings = providerName === PACKAGE ? settingsOf(step.provider) : NO_SETTINGS;
    const values = refusing(urn, () => valuesIn(step, action, providerSettings, facts));
    const isLeftOver = op === "delete-replaced" || (op === "delete" && oldState.delete === true);
    return [
      {
        address: urn,
        previousAddress,
        deposed: isLeftOver ? asText(oldState.id) : null,
        providerName,
        action,
        steps: orderOf(step, action),
        importing: op === "import",
        reason: step.changesProvider ? "replace_because_provider_changed" : null,
        expressions: {},
        providerSettings,
        ...values,
        // The refresh found it gone.
        ...(action === "create" && refreshed.has(urn) && { drift: { paths: [], only: true } }),
      },
    ];
  });
  return { engine: "pulumi", changes, objects, secrets: [], deferred: 0, failed: errors.length > 0, errors };
}

const isKept = ({ oldState }: Step) => oldState.retainOnDelete === true || oldState.external === true;

function actionOf(step: Step, isMoved: boolean): Action | null {
  const { op } = step;
  if (op === "delete" || op === "delete-replaced") return isKept(step) ? "forget" : "delete";
  if (op === "same") return isMoved ? "move" : null;
  return op === "create" || op === "import" || op === "update" || op === "replace" ? op : null;
}

/** In Terraform's words. An old object that is marked for deletion waits for the new one. */
function orderOf(step: Step, action: Action): string[] {
  if (action !== "replace") return [action];
  const removal = isKept(step) ? "forget" : "delete";
  return step.oldState.delete === true ? ["create", removal] : [removal, "create"];
}

/** The values that a message could quote have no secrets left in them. */
function refusing<T>(urn: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new InputError(`Cannot judge the change to ${JSON.stringify(urn)}`, messageOf(cause));
  }
}

/** The first line of each. The rest is a stack trace, or quotes values. */
function errorsIn({ diagnostics }: JsonObject): PlanError[] {
  return asList(diagnostics)
    .filter((diagnostic) => at(diagnostic, "severity") === "error")
    .map((diagnostic) => {
      const text = asText(at(diagnostic, "message")).replace(/^error: (\d+ errors? occurred:\s+\* )?/, "");
      return { address: asText(at(diagnostic, "urn")) || null, message: text.trim().split("\n", 1)[0] ?? "" };
    });
}
