import { expect } from "vitest";
import { filterKeys } from "../../src/core/value.ts";
import { showMessages } from "../support/driver.ts";
import { PROJECT, test, ZONE } from "../support/index.ts";
import { ESTATE, INTERRUPTED } from "./estate.ts";
import { openSamples } from "./samples.ts";

const WEB = "google_compute_instance.web";
const disks = `projects/${PROJECT}/zones/${ZONE}/disks`;

test("state, private data, a journal and emulator state that ffb8339 wrote still open, and still count", async ({
  open,
}) => {
  const { workspace, emulator } = await openSamples("ffb8339", open);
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
