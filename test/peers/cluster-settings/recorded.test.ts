// Real clusters, as Google's API returned them to other projects. The recordings are not in this repository.
import { expect } from "vitest";
import { test } from "../../support/index.ts";
import { available } from "../evidence/outside.ts";
import { objectsIn, recordedFiles, repliesIn } from "../evidence/recordings.ts";
import { expectGeneratedConfigHolds } from "../incumbent/importing.ts";

const LINK = /projects\/([^/]+)\/(?:zones|locations)\/([^/]+)\/clusters\/([^/]+)$/;

/** The last form of each cluster in each file. Files share names, so each cluster gets a project of its own. */
function recordedClusters() {
  const found = recordedFiles().flatMap((file) => {
    const clusters = repliesIn(file)
      .flatMap(objectsIn)
      .filter(({ selfLink }) => LINK.test(selfLink));
    return [...new Map(clusters.map((cluster) => [cluster.selfLink, cluster])).values()];
  });
  return found.map((cluster, index) => {
    const [, project] = LINK.exec(cluster.selfLink);
    return JSON.parse(JSON.stringify(cluster).replaceAll(`projects/${project}/`, `projects/recorded-${index}/`));
  });
}

if (available("the recorded clusters", "recordings")) {
  test.for(["terraform", "tofu"] as const)(
    "under %s, each recorded cluster imports and plans empty",
    async (engine, { open }) => {
      const clusters = recordedClusters();
      expect(clusters.length).toBeGreaterThan(15);
      console.info(`Importing ${clusters.length} recorded clusters.`);
      const workspace = await open({ engine });
      workspace.emulator.seed(clusters);
      const imports = clusters.map(({ selfLink }, index) => [
        `google_container_cluster.c${index}`,
        LINK.exec(selfLink).slice(1).join("/"),
      ]);
      await expectGeneratedConfigHolds(workspace, Object.fromEntries(imports));
    },
  );
}
