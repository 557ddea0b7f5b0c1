import type { World } from "../world.ts";
import { linkTo } from "./paths.ts";
import type { Image } from "./shapes.ts";
import { identity, save } from "./store.ts";

/** By project: each family, the stem of its images' names, and their size in GB. */
const catalogue: Record<string, [family: string, stem: string, sizeGb: number][]> = {
  "debian-cloud": [
    ["debian-11", "debian-11-bullseye", 10],
    ["debian-12", "debian-12-bookworm", 10],
    ["debian-12-arm64", "debian-12-bookworm-arm64", 10],
    ["debian-13", "debian-13-trixie", 10],
  ],
  "ubuntu-os-cloud": [
    ["ubuntu-1404-lts", "ubuntu-1404-trusty", 10],
    ["ubuntu-2004-lts", "ubuntu-2004-focal", 10],
    ["ubuntu-2204-lts", "ubuntu-2204-jammy", 10],
    ["ubuntu-2404-lts-amd64", "ubuntu-2404-noble-amd64", 10],
    ["ubuntu-minimal-2204-lts", "ubuntu-minimal-2204-jammy", 10],
  ],
  "cos-cloud": [["cos-stable", "cos-stable-121-18867", 10]],
  "centos-cloud": [["centos-stream-9", "centos-stream-9", 20]],
  "rhel-cloud": [["rhel-9", "rhel-9", 20]],
  "rocky-linux-cloud": [["rocky-linux-9", "rocky-linux-9", 20]],
  "windows-cloud": [["windows-2022", "windows-server-2022-dc", 50]],
};
const OLDER = "2026-05-13";
const CURRENT = "2026-06-09";

export const usualFeatures = ["UEFI_COMPATIBLE", "VIRTIO_SCSI_MULTIQUEUE", "GVNIC"].map((type) => ({ type }));

/** Gives an image project its images: for each family a current one, and an older one that is deprecated. */
export function addPublicImages(world: World, project: string): void {
  for (const [family, stem, sizeGb] of Object.hasOwn(catalogue, project) ? (catalogue[project] ?? []) : []) {
    const pathOn = (day: string) => `projects/${project}/global/images/${stem}-v${day.replaceAll("-", "")}`;
    for (const day of [OLDER, CURRENT]) {
      const image: Image = {
        ...identity(world, pathOn(day), "image"),
        creationTimestamp: `${day}T12:00:00.000-07:00`,
        description: `${stem}, built on ${day}`,
        family,
        status: "READY",
        architecture: family.endsWith("arm64") ? "ARM64" : "X86_64",
        archiveSizeBytes: "2063659776",
        diskSizeGb: String(sizeGb),
        enableConfidentialCompute: false,
        guestOsFeatures: project === "windows-cloud" ? [...usualFeatures, { type: "WINDOWS" }] : usualFeatures,
        licenses: [linkTo(`projects/${project}/global/licenses/${stem}`)],
        rawDisk: { containerType: "TAR" },
        sourceType: "RAW",
        storageLocations: ["us", "eu", "asia"],
        deprecated: day === OLDER ? { state: "DEPRECATED", replacement: linkTo(pathOn(CURRENT)) } : undefined,
      };
      save(world, pathOn(day), image);
    }
  }
}
