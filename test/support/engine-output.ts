// Reads what OpenTofu and Terraform print under -json, and what they store.
import { existsSync, readFileSync } from "node:fs";
import { type Action, type Message, mergeMessages, type Planned } from "./driver.ts";
import type { Exit } from "./process.ts";
import { isHelper } from "./render.ts";

export function readStream({ code, stdout, output }: Exit): Planned {
  const actions: Record<string, Action> = {};
  const messages = { warning: [] as Message[], error: [] as Message[] };
  for (const line of stdout.split("\n").filter((text) => text.startsWith("{"))) {
    const { type, change, diagnostic } = JSON.parse(line);
    if (type === "planned_change" && !["read", "noop"].includes(change.action) && !isHelper(change.resource.addr)) {
      actions[change.resource.addr] = change.action;
    } else if (type === "diagnostic") {
      const { severity, summary, detail, address } = diagnostic;
      messages[severity as keyof typeof messages].push({ summary, detail, ...(address && { address }) });
    }
  }
  if (code !== 0 && messages.error.length === 0) throw new Error(`The engine failed with no diagnostic:\n${output}`);
  return { actions, ...mergeMessages({ warnings: messages.warning, errors: messages.error }) };
}

/** The current instances in a state file, by address. */
export function readState(file: string) {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  const { resources = [] } = JSON.parse(text || "{}");
  const entries = resources.flatMap(({ module, mode, type, name, provider, instances }) =>
    instances
      .filter(({ deposed }) => !deposed)
      .map((instance) => {
        const base = [module, mode === "data" && "data", type, name].filter(Boolean).join(".");
        const key = instance.index_key === undefined ? "" : `[${JSON.stringify(instance.index_key)}]`;
        return [base + key, { ...instance, provider }];
      }),
  );
  return Object.fromEntries(entries.filter(([address]) => !isHelper(address)));
}
