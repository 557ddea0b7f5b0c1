import type { Stop } from "./guide.ts";

const VM = "vm/main.tf";
const POOL = "vm/pool.tf";
const QUORUM = "vm/quorum.tf";

const RESIZE = ["stop", "setMachineType", "start"];

const OVER_THE_CAP = {
  file: VM,
  from: '  machine_type = "e2-medium"',
  to: '  machine_type = "e2-standard-4"\n  max_disruption = "live"',
};

const vmStops: Stop[] = [
  {
    title: "Create a VM",
    story: "The config is what you would write for hashicorp/google, plus the line `provider = steady`.",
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
    calls: RESIZE,
  },
  {
    title: "A restart, refused",
    story: 'Under max_disruption = "live" such a change fails the plan, before anything is touched.',
    edit: OVER_THE_CAP,
    commands: ["apply -auto-approve"],
    refusal: "max_disruption",
    calls: [],
  },
];

const poolStops: Stop[] = [
  {
    title: "Add a node pool",
    story: "With the refused change taken back, add a GKE node pool to the cluster that the emulator starts with.",
    edit: { file: VM, from: OVER_THE_CAP.to, to: OVER_THE_CAP.from },
    adds: POOL,
    commands: ["apply -auto-approve"],
    calls: ["create"],
  },
  {
    title: "A failed update is an error",
    story:
      "New tags need no new nodes. Here GKE stores them, and then fails to roll them out.\n" +
      "Its operation ends as DONE, but with an error, and so does the apply.",
    edit: { file: POOL, from: '["web"]', to: '["web", "canary"]' },
    prepare: (emulator) =>
      emulator.inject({
        method: "nodePools.update",
        effect: { failOperation: "INTERNAL", message: "DeployPatch failed", keep: true },
      }),
    commands: ["apply -auto-approve"],
    refusal: "DeployPatch failed",
    calls: ["update"],
  },
  {
    title: "It stays planned",
    story: "A read now shows the new tags. Steady remembers that they did not reach the nodes, and sends them again.",
    commands: ["apply -auto-approve"],
    calls: ["update"],
  },
  {
    title: "A node roll, announced",
    story: "A new machine type keeps the pool. The plan says how many nodes will be re-created, and how fast.",
    edit: { file: POOL, from: '"e2-medium"', to: '"e2-standard-4"' },
    commands: ["plan -out=roll.tfplan", "apply roll.tfplan"],
    calls: ["update"],
  },
];

const quorumStops: Stop[] = [
  {
    title: "Add a quorum",
    story:
      "VMs that share the label of their rollout block are a group. By default, one of them may be down at a time.",
    adds: QUORUM,
    commands: ["apply -auto-approve"],
    calls: ["insert", "insert", "insert"],
  },
  {
    title: "A quorum, resized in turn",
    story:
      "OpenTofu starts all three changes at once. Steady stops the next VM only when the last is healthy again,\n" +
      "here behind a load balancer that the emulator provides.",
    edit: { file: QUORUM, from: '"e2-medium"', to: '"e2-standard-4"' },
    prepare(emulator) {
      const health = { checkIntervalSec: 0.1, healthyThreshold: 1, unhealthyThreshold: 1 };
      emulator.addBackendService("projects/demo-project/global/backendServices/db", {
        vms: ["db-0", "db-1", "db-2"],
        ...health,
      });
      emulator.setGuests({ bootMs: 300 });
    },
    commands: ["apply -auto-approve"],
    calls: [...RESIZE, ...RESIZE, ...RESIZE],
    mostDown: 1,
  },
  {
    title: "A sick member halts the rest",
    story: "On too small a machine, the database never comes up. That costs one member: the other two are not touched.",
    edit: { file: QUORUM, from: '"e2-standard-4"', to: '"e2-micro"' },
    prepare: (emulator) => emulator.setGuests({ isHealthy: (vm) => !String(vm.machineType).endsWith("/e2-micro") }),
    commands: ["apply -auto-approve"],
    refusal: "has halted",
    calls: RESIZE,
    mostDown: 1,
  },
];

export const STOPS: Stop[] = [...vmStops, ...poolStops, ...quorumStops];
