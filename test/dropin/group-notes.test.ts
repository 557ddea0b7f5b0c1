// The notes between a template's plan and its group's, where the upstream plans both. The peers have Steady's templates.
import { expect, test } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { costUnderIncumbent } from "../../src/provider/incumbent/cost.ts";
import { GroupLookups } from "../../src/provider/incumbent/group-lookups.ts";
import { GroupNotes } from "../../src/provider/incumbent/group-notes.ts";
import { notingTemplates } from "../../src/terraform/dropin/template-notes.ts";
import { wire } from "./engine.ts";
import { scratch } from "./mirror.ts";

const folder = scratch();
const GROUP = "google_compute_instance_group_manager";
const THEIRS = '{"schema_version":"1"}';
const BODY = { project: "p", machine_type: "e2-small", disk: [{ source_image: "projects/p/global/images/a" }] };
const linkOf = (name: string) => `projects/p/global/instanceTemplates/${name}`;

/** Makes the plan calls for a template, and returns the private bytes that the upstream got. */
async function planTemplate(name: string, next?: object) {
  const seen: string[] = [];
  const PlanResourceChange = async (request) => {
    seen.push(String(request.private));
    return { planned: request.proposed, private: Buffer.from(THEIRS) };
  };
  const handlers = notingTemplates({ PlanResourceChange } as never, new GroupNotes(folder));
  const prior = wire({ ...BODY, self_link: linkOf(name) });
  const first = await handlers.PlanResourceChange({ prior, proposed: prior, private: Buffer.from(THEIRS) });
  const config = wire({ ...BODY, ...next });
  if (next) await handlers.PlanResourceChange({ prior: wire(null), config, proposed: config, private: first.private });
  return seen;
}

async function levelOfGroup(
  name: string,
  get = async () => ({ status: "found", body: { properties: {} } }),
  mayRead = true,
  added: object[] = [],
) {
  const group = (instance_template, more: object[] = []) => ({
    name,
    project: "p",
    zone: "z-a",
    target_size: 2,
    version: [{ instance_template }, ...more],
    update_policy: [{ type: "PROACTIVE", minimal_action: "REFRESH" }],
  });
  const lookups = new GroupLookups(
    new GroupNotes(folder),
    () => ({ cloud: { get }, log() {} }) as never,
    () => mayRead,
  );
  const [prior, planned] = [group(linkOf(name)), group(UNKNOWN, added)];
  const neighbours = await lookups.neighboursOf(GROUP, prior, planned);
  return costUnderIncumbent(GROUP, prior, planned, [], false, undefined, neighbours).level;
}

test("a replacement that only the second call shows reaches the group, and the upstream never sees the mark", async () => {
  expect(await planTemplate("a", { machine_type: "e2-medium" })).toEqual([THEIRS, THEIRS]);
  expect(await levelOfGroup("a")).toBe("restart");
});

test("a new canary's link is not taken for the replacement of the main template", async () => {
  await planTemplate("d", { labels: { a: "1" } });
  expect(await levelOfGroup("d")).toBe("live");
  const canary = { instance_template: UNKNOWN, target_size: [{ fixed: 1 }] };
  expect(await levelOfGroup("d", undefined, true, [canary])).toBe("replace");
});

test("a later plan in which the template stays withdraws the note", async () => {
  await planTemplate("b", { labels: { a: "1" } });
  expect(await levelOfGroup("b")).toBe("live");
  await planTemplate("b");
  expect(await levelOfGroup("b")).toBe("replace");
});

test("a note does not count if the apply could not check it", async () => {
  await planTemplate("c", { labels: { a: "1" } });
  expect(await levelOfGroup("c", () => Promise.reject(new Error("No route")))).toBe("replace");
  expect(await levelOfGroup("c", undefined, false)).toBe("replace");
});
