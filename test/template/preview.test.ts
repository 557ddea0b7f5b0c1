// What a template's plan tells the plans of its groups and VMs.
import { afterEach, expect, vi } from "vitest";
import { Notes } from "../../src/core/relations/notes.ts";
import { differenceBetween } from "../../src/parts/group/difference.ts";
import { comparable } from "../../src/parts/template/preview.ts";
import { ROWS } from "../peers/groups/properties.ts";
import { RAW_KEY, surround } from "../peers/incumbent/configs/surroundings.ts";
import { type Body, PROJECT, REGION, succeeded, test, unknown, ZONE } from "../support/index.ts";
import { FAMILY, TEMPLATE, template } from "./parts.ts";

const web = (more?: Body) => ({ [TEMPLATE]: template({ name_prefix: "web-", ...more }) });

afterEach(() => void vi.restoreAllMocks());

function watchPreviews() {
  const spy = vi.spyOn(Notes.prototype, "notePreview");
  return () => spy.mock.calls.map(([preview]) => preview);
}

test("the preview of each argument is what the API then stores", async ({ direct }) => {
  const { emulator } = direct;
  surround(emulator);
  emulator.add(`projects/${PROJECT}/global/networks/auto`, { autoCreateSubnetworks: true });
  emulator.add(`projects/${PROJECT}/regions/${REGION}/subnetworks/shared`, { ipCidrRange: "10.7.0.0/24" });
  emulator.add(`projects/${PROJECT}/zones/${ZONE}/disks/shared`);
  const bodies = ROWS.map(([, , body], row) => template({ machine_type: "n2-standard-4", ...body, name: `t${row}` }));
  const config = Object.fromEntries(bodies.map(({ name_prefix: _, ...body }, row) => [`${TEMPLATE}${row}`, body]));
  const previews = watchPreviews();
  await direct.converge(config);
  const differences = ROWS.flatMap(([field], row) => {
    const { id } = direct.state(`${TEMPLATE}${row}`);
    const { contents } = previews().find(({ key }) => key === id);
    const { properties } = differenceBetween(comparable(emulator.get(id).properties, PROJECT), contents.properties);
    return properties.map((property) => `${field}: ${property}`);
  });
  expect(differences).toEqual([]);
});

test("a replacement is noted under the old id, with what is not known yet and with no secret", async ({ direct }) => {
  await direct.converge(web());
  const previews = watchPreviews();
  const edit = {
    description: unknown("text"),
    machine_type: unknown("e2-medium"),
    metadata: { password: "hunter2", host: unknown("db") },
    disk: [{ source_image: FAMILY, source_image_encryption_key: { raw_key: RAW_KEY } }],
  };
  succeeded(await direct.write(web(edit)).plan());
  expect(previews().at(-1)).toMatchObject({
    key: direct.state(TEMPLATE).id,
    successor: "",
    contents: {
      unknown: [
        { property: "machineType", path: ["machine_type"] },
        { property: "metadata", path: ["metadata", "host"] },
      ],
    },
  });
  expect(JSON.stringify(previews())).toContain("password");
  for (const secret of ["hunter2", RAW_KEY]) expect(JSON.stringify(previews())).not.toContain(secret);
});

test("an entry of a set may be unknown", async ({ direct }) => {
  const previews = watchPreviews();
  const sets = {
    tags: ["web", unknown("db")],
    service_account: { scopes: ["storage-ro", unknown("pubsub")] },
    scheduling: { node_affinities: [{ key: "env", operator: "IN", values: ["dev", unknown("test")] }] },
  };
  await direct.converge({ [TEMPLATE]: template(sets) });
  const { unknown: open } = previews()[0].contents;
  expect(open.map(({ property }) => property).sort()).toEqual(["scheduling", "serviceAccounts", "tags"]);
});

test("an image that the same run is yet to create counts as unknown", async ({ direct }) => {
  await direct.converge(web());
  const previews = watchPreviews();
  succeeded(await direct.write(web({ disk: [{ source_image: "baked-today" }] })).plan());
  expect(previews().at(-1).contents.unknown).toEqual([{ property: "disks", path: ["disk", 0, "source_image"] }]);
});

test("a new template is planned although its image cannot be looked up", async ({ direct }) => {
  direct.emulator.inject({ method: "images.get", effect: { status: 401 }, times: Infinity });
  const { actions } = succeeded(await direct.write(web({ disk: [{ source_image: "debian-12" }] })).plan());
  expect(actions).toEqual({ [TEMPLATE]: "create" });
});

test("a template that stays withdraws the note of an earlier plan", () => {
  const notes = new Notes();
  notes.notePreview({ key: "web", successor: "", contents: {} });
  expect(notes.previewOf("web")).toBeDefined();
  notes.noteStaying("web", { subject: { title: "web", names: [] }, wants: [], drops: [] });
  expect(notes.previewOf("web")).toBeUndefined();
});
