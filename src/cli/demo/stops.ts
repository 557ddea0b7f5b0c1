import type { Stop } from "./guide.ts";

const VM = "vm/main.tf";

const vmStops: Stop[] = [
  {
    title: "Create a VM",
    story:
      "The config is what you would write for hashicorp/google, plus the line `provider = steady`.\n" +
      "OpenTofu warns about checksums for any provider that comes from a local mirror, as this one does.",
    adds: VM,
    commands: ["init", "apply -auto-approve"],
    calls: ["insert"],
  },
  {
    title: "Plan again",
    story:
      "The API reports full links and one concrete image, where the config has short names and an image family.\n" +
      "They mean the same, so the plan is empty.",
    commands: ["plan -detailed-exitcode"],
    calls: [],
  },
  {
    title: "A live change",
    story: "An external IP can be added to a running VM. That takes one call and needs no warning.",
    edit: { file: VM, from: '    network = "default"', to: '    network = "default"\n    access_config {}' },
    commands: ["apply -auto-approve"],
    calls: ["addAccessConfig"],
  },
  {
    title: "A restart, announced",
    story: "A new machine type needs a stop. The plan says so beforehand, with the calls and what will be lost.",
    edit: { file: VM, from: '"e2-small"', to: '"e2-medium"' },
    commands: ["plan -out=resize.tfplan", "apply resize.tfplan"],
    calls: ["stop", "setMachineType", "start"],
  },
  {
    title: "A restart, refused",
    story: 'Under max_disruption = "live" such a change fails the plan, before anything is touched.',
    edit: {
      file: VM,
      from: '  machine_type = "e2-medium"',
      to: '  machine_type = "e2-standard-4"\n  max_disruption = "live"',
    },
    commands: ["apply -auto-approve"],
    refusal: "max_disruption",
    calls: [],
  },
];

const cleanUp: Stop = {
  title: "Clean up",
  story: "With the refused change taken back, destroy the VM.",
  edit: { file: VM, from: '"e2-standard-4"', to: '"e2-medium"' },
  commands: ["destroy -auto-approve"],
  calls: ["delete"],
};

export const STOPS: Stop[] = [...vmStops, cleanUp];
