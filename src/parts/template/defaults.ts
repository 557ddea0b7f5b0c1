// What the server takes for the settings that a template leaves out.

export const DEFAULT_NETWORK = "default";
export const DEFAULT_TIER = "PREMIUM";

/** `scratchIndex` is the disk's place among the local SSDs, and -1 for any other. */
export const diskDefaults = (index: number, scratchIndex: number) => ({
  type: "PERSISTENT",
  mode: "READ_WRITE",
  deviceName: scratchIndex >= 0 ? `local-ssd-${scratchIndex}` : `persistent-disk-${index}`,
});

export function schedulingDefaults(provisioningModel: unknown, isPreemptible: boolean) {
  const isSpot = provisioningModel === "SPOT";
  const isEvictable = isSpot || isPreemptible;
  return {
    automaticRestart: !isEvictable,
    onHostMaintenance: isEvictable ? "TERMINATE" : "MIGRATE",
    provisioningModel: "STANDARD",
    instanceTerminationAction: isSpot ? "STOP" : undefined,
  };
}
