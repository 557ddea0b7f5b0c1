// What only a real engine's order of plans and applies can show.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { showMessages } from "../../support/driver.ts";
import { type Body, PROJECT, ref, succeeded, test, ZONE } from "../../support/index.ts";
import { GROUP, group, TEMPLATE, template } from "./parts.ts";

const ENGINES = ["tofu", "terraform"] as const;
const EDIT = { machine_type: "n2-standard-2" };
const fixed = (more?: Body) => template("web", { name: "web", name_prefix: undefined, lifecycle: undefined, ...more });
const steps = ({ requests }) => requests.map(({ id }) => id.replace(/^compute\.instance/, ""));

test.concurrent.for(ENGINES)(
  "under %s, a group named after its template is replaced with it",
  async (engine, { open }) => {
    const workspace = await open({ engine });
    const named = (more?: Body) => ({
      ...template("web", { lifecycle: undefined, ...more }),
      ...group("web", { name: ref(`${TEMPLATE}.web`, "name") }),
    });
    await workspace.converge(named());
    expect(steps(await workspace.converge(named(EDIT)))).toEqual([
      "GroupManagers.delete",
      "Templates.delete",
      "Templates.insert",
      "GroupManagers.insert",
    ]);

    const staying = { ...named(), ...group("web", { name: workspace.state(`${GROUP}.web`).name }) };
    expect(showMessages((await workspace.write(staying).plan()).errors)).toMatch(
      /while group .* uses it.*create_before_destroy/s,
    );
  },
);

test.concurrent.for(ENGINES)(
  "under %s, a template of a fixed name is edited only if its group goes",
  async (engine, { open }) => {
    const workspace = await open({ engine });
    await workspace.converge({ ...fixed(), ...group("web") });
    // No JavaScript number holds the id, so the file's text is what counts.
    const { id } = workspace.emulator.get(`projects/${PROJECT}/zones/${ZONE}/instanceGroupManagers/web`);
    await workspace.run(["apply", "-refresh-only", "-auto-approve"]);
    const stored = readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8");
    expect(stored).toMatch(new RegExp(`"instance_group_manager_id": ?${id}\\b`));

    const refused = await workspace.write({ ...fixed(EDIT), ...group("web") }).plan();
    expect(showMessages(refused.errors)).toMatch(/cannot be replaced while group "web".*name_prefix/s);
    const removed = succeeded(await workspace.write(fixed(EDIT)).apply());
    expect(steps(removed)).toEqual(["GroupManagers.delete", "Templates.delete", "Templates.insert"]);
    expect(showMessages(removed.plan.warnings)).not.toContain("Unless this plan");
  },
);
