import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { filterKeys } from "../../src/core/value.ts";
import { startEmulator } from "../../src/emulator/index.ts";
import { showMessages } from "../support/driver.ts";
import { PROJECT, test, ZONE } from "../support/index.ts";
import { ESTATE, INTERRUPTED } from "./estate.ts";

const SAMPLES = fileURLToPath(new URL("samples/ffb8339", import.meta.url));
const WEB = "google_compute_instance.web";
const disks = `projects/${PROJECT}/zones/${ZONE}/disks`;

test("state, private data, a journal and emulator state that ffb8339 wrote still open, and still count", async ({
  open,
}) => {
  const folder = mkdtempSync(join(tmpdir(), "steady-"));
  cpSync(join(SAMPLES, "emulator.json"), join(folder, "emulator.json"));
  const emulator = await startEmulator({ stateFile: join(folder, "emulator.json") });
  onTestFinished(() => emulator.close().then(() => rmSync(folder, { recursive: true })));
  const workspace = await open({ emulator });
  workspace.writeFiles({ "terraform.tfstate": readFileSync(join(SAMPLES, "state.json"), "utf8") });
  cpSync(join(SAMPLES, "journal"), join(workspace.dir, ".terraform/steady"), { recursive: true });
  const config = { ...ESTATE, ...INTERRUPTED };

  // The private data says that the label was declared.
  const resumed = await workspace.converge({ ...config, [WEB]: { ...config[WEB], labels: {} } });
  expect(resumed.plan.actions).toEqual({ [WEB]: "update", "google_compute_instance.late": "create" });
  expect(showMessages(resumed.warnings)).toContain('Finishing the interrupted creation of VM "late"');
  expect(resumed.calls).toEqual(["instances.setLabels web"]);

  // What this release guards against, it guards against in that state too.
  emulator.edit(`${disks}/data`, (disk) => Object.assign(disk, { sizeGb: "20" }));
  expect(showMessages((await workspace.plan()).errors)).toContain("set size = 20");
  await workspace.converge(filterKeys(config, (address) => address.endsWith(".root")));
  expect(emulator.list(disks).map(({ name }) => name)).toEqual(["root"]);
});
