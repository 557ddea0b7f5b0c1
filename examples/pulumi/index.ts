import * as pulumi from "@pulumi/pulumi";
import * as steady from "steady-gcp/pulumi";

// `pulumi config set public true` adds an ephemeral IP to the running VM.
const isPublic = new pulumi.Config().getBoolean("public");

const data = new steady.compute.Disk("data", { size: 20 });

const web = new steady.compute.Instance("web", {
  machineType: "e2-small",
  bootDisk: { initializeParams: { image: "debian-cloud/debian-12" } },
  attachedDisks: [{ source: data.selfLink }],
  networkInterfaces: [{ network: "default", accessConfigs: isPublic ? [{}] : [] }],
  // A change that needs a restart or a replacement fails the preview.
  maxDisruption: "interrupt",
});

export const name = web.name;
export const ip = web.networkInterfaces.apply(([nic]) => nic?.accessConfigs?.[0]?.natIp ?? "none");
