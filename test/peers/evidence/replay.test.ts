import { expect, test } from "vitest";
import { startEmulator } from "../../../src/emulator/index.ts";
import { audit } from "./listed.ts";
import { available } from "./outside.ts";
import { exchangesIn } from "./recordings.ts";
import { replay } from "./replay.ts";

/** The recordings that hold requests for the types that Steady serves, with how many replies each has to compare. */
const RECORDINGS = {
  "compute/computeinstancebasicexample.log": 61,
  "compute/computepacketmirroring.log": 49,
  "compute/computeinstancegroup.log": 55,
  "compute/computetargetinstance.log": 13,
  "compute/computediskfromsourcedisk.log": 13,
  "compute/gcloud-disks-crud.log": 6,
  "compute/regionalcomputedisk.log": 6,
  "compute/zonalcomputedisk.log": 6,
  "compute/computeimage.log": 15,
  "compute/regionalcomputeaddress.log": 8,
  "compute/computesubnetwork.log": 15,
  "compute/zonalcomputeinstancegroupmanager.log": 26,
  "compute/computefirewall.log": 9,
  "compute/globalcomputeaddress.log": 8,
  "container/containercluster-intransitencryption.log": 21,
  "container/containercluster-swap.log": 19,
  "container/containernodepool-kubeletconfig.log": 32,
  "container/containernodepool-swap.log": 32,
  "container/containernodepool.vcr.yaml": 43,
};

async function replayed(file: string, tamper = (exchanges) => exchanges) {
  const emulator = await startEmulator();
  try {
    return await replay(emulator, tamper(exchangesIn(`config-connector/${file}`)));
  } finally {
    await emulator.close();
  }
}

if (available("replaying recorded traffic", "recordings", "discovery", "discovery-beta")) {
  test("the emulator answers recorded requests as Google did, but for what is listed", async () => {
    const found = [];
    for (const [file, count] of Object.entries(RECORDINGS)) {
      const { mismatches, compared } = await replayed(file);
      expect(compared, file).toBe(count);
      found.push(...mismatches);
    }
    expect(audit(found)).toEqual({ unlisted: [], noLongerOccurring: [] });
  });

  test("another default is noticed, and so is a listed mismatch that has gone", async () => {
    const { mismatches } = await replayed("compute/zonalcomputedisk.log", (exchanges) =>
      JSON.parse(JSON.stringify(exchanges).replace('"sizeGb":"500"', '"sizeGb":"10"')),
    );
    expect(audit(mismatches, ["Disk.status is missing"])).toEqual({
      unlisted: ['Disk.sizeGb is "500", not "10"'],
      noLongerOccurring: ["Disk.status is missing"],
    });
  });
}
