import { fullPools } from "../../../pool/configs.ts";
import type { Config } from "../../../support/index.ts";
import { BLANKS } from "./blanks.ts";
import { GROUPS } from "./groups.ts";
import { SOURCES } from "./sources.ts";
import { ADDRESSES, DISKS, REGION_DISKS } from "./storage.ts";
import { TEMPLATES } from "./templates.ts";
import { VMS } from "./vms.ts";

/** Sets every argument. It is one config, because the incumbent is slow to launch. */
export const EVERYTHING: Config = {
  provider: { default_labels: { owner: "ops" } },
  ...VMS,
  ...TEMPLATES,
  ...GROUPS,
  ...DISKS,
  ...REGION_DISKS,
  ...ADDRESSES,
  ...Object.assign({}, ...Object.values(fullPools)),
  ...SOURCES,
  ...BLANKS,
};
