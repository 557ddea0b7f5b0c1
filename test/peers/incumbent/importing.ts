import { expect } from "vitest";
import { mapValues } from "../../../src/core/value.ts";
import { succeeded, type Workspace } from "../../support/index.ts";
import { run } from "./estate.ts";
import { plannedChanges } from "./plans.ts";

/** By address: an id, or an identity. */
export type Imports = Record<string, string | Record<string, string>>;

export function withImports(workspace: Workspace, imports: Imports, provider?: string): Workspace {
  const line = provider ? `  provider = ${provider}\n` : "";
  const blocks = Object.entries(imports).map(
    ([to, from]) =>
      `import {\n  to = ${to}\n${line}  ${typeof from === "string" ? "id" : "identity"} = ${JSON.stringify(from)}\n}\n`,
  );
  return workspace.writeFiles({ "imports.tf": blocks.join("\n") });
}

/** Has the engine write the config of these objects. That config must validate, and change nothing. */
export async function expectGeneratedConfigHolds(workspace: Workspace, imports: Imports): Promise<void> {
  succeeded(
    await withImports(workspace.use({ steady: "steady" }), imports, "steady").plan("-generate-config-out=generated.tf"),
  );
  await run(workspace, "validate");
  const { plan, calls } = succeeded(await workspace.apply());
  expect(plan.actions, (await plannedChanges(workspace, plan)).join("\n")).toEqual(mapValues(imports, () => "import"));
  expect(calls).toEqual([]);
  await workspace.expectEmptyPlan();
}
