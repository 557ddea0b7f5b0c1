import { type Body, dynamic, ref, unknown } from "../support/config.ts";
import { forEachVm, ignoring, link, regional, replaced, replacement, VM, vm } from "./parts.ts";
import type { Event, Scenario, Site } from "./scenario.ts";

const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;

// The API drops the labels of an insert, and every address has at least the attribution label.
const reservation = (name: string) => [`addresses.insert ${name}`, `addresses.setLabels ${name}`];

/** A network with one subnet, both called `name`. */
function subnet(site: Site, name: string, range: string): Event[] {
  const network = `projects/${site.project}/global/networks/${name}`;
  return [
    { add: network, fields: { autoCreateSubnetworks: false } },
    { add: regional(site, `subnetworks/${name}`), fields: { network, ipCidrRange: range } },
  ];
}

export const networkScenarios: Scenario[] = [
  {
    name: "an empty access_config is added and removed with no stop",
    steps({ prefix }) {
      const name = `${prefix}vm`;
      const config = (access_config?: Body[]) => ({
        [VM]: vm(name, { network_interface: [{ network: "default", access_config }] }),
      });
      return [
        { title: "create", config: config(), actions: { [VM]: "create" }, calls: [`instances.insert ${name}`] },
        {
          title: "add",
          config: config([{}]),
          actions: { [VM]: "update" },
          calls: [`instances.addAccessConfig ${name}`],
          state: { [VM]: { "network_interface[0].access_config[0].nat_ip": IPV4, current_status: "RUNNING" } },
        },
        {
          title: "remove",
          config: config(),
          actions: { [VM]: "update" },
          warnings: [
            { summary: "(disruption: interrupt)", detail: ["access_config", "Calls: deleteAccessConfig", "Lost: "] },
          ],
          calls: [`instances.deleteAccessConfig ${name}`],
          state: { [VM]: { "network_interface[0].access_config": [], current_status: "RUNNING" } },
        },
      ];
    },
  },
  {
    name: "a link into a host project outranks subnetwork_project",
    needs: ["host-project"],
    steps(site) {
      const [name, net] = [`${site.prefix}vm`, `${site.prefix}shared`];
      const host = { ...site, project: site.hostProject };
      const subnetwork = link(regional(host, `subnetworks/${net}`));
      return [
        {
          title: "create",
          // The VM's own project has a subnet of the same name, which it must not join.
          events: [...subnet(host, net, "10.20.0.0/24"), ...subnet(site, net, "10.30.0.0/24")],
          config: { [VM]: vm(name, { network_interface: [{ subnetwork, subnetwork_project: site.project }] }) },
          actions: { [VM]: "create" },
          warnings: [{ summary: "subnetwork_project", detail: [site.hostProject], lasting: true }],
          calls: [`instances.insert ${name}`],
          state: {
            [VM]: { "network_interface[0].subnetwork": subnetwork, "network_interface[0].network_ip": /^10\.20\.0\./ },
          },
        },
      ];
    },
  },
  {
    name: "network_ip is the link of a reserved address",
    steps(site) {
      const name = `${site.prefix}vm`;
      const reserve = (key: string, address: string) => ({
        [`google_compute_address.${key}`]: {
          name: site.prefix + key,
          address_type: "INTERNAL",
          subnetwork: `${site.prefix}net`,
          address,
        },
      });
      const config = (key: string) => ({
        ...reserve("first", "10.40.0.10"),
        ...reserve("second", "10.40.0.11"),
        [VM]: vm(name, {
          network_interface: [
            { subnetwork: `${site.prefix}net`, network_ip: ref(`google_compute_address.${key}`, "self_link") },
          ],
        }),
      });
      return [
        {
          title: "create",
          events: subnet(site, `${site.prefix}net`, "10.40.0.0/24"),
          config: config("first"),
          actions: {
            [VM]: "create",
            "google_compute_address.first": "create",
            "google_compute_address.second": "create",
          },
          calls: [
            ...reservation(`${site.prefix}first`),
            ...reservation(`${site.prefix}second`),
            `instances.insert ${name}`,
          ],
          state: { [VM]: { "network_interface[0].network_ip": "10.40.0.10" } },
        },
        {
          title: "link to another address",
          config: config("second"),
          actions: { [VM]: "replace" },
          warnings: [replaced(name, site, "network_interface[0].network_ip")],
          calls: replacement(name),
          state: { [VM]: { "network_interface[0].network_ip": "10.40.0.11" } },
        },
      ];
    },
  },
  {
    name: "every spelling of a subnetwork is the same, with and without ignore_changes",
    steps(site) {
      const net = `${site.prefix}net`;
      const path = regional(site, `subnetworks/${net}`);
      const spellings = [net, `regions/${site.region}/subnetworks/${net}`, link(path, "beta")];
      const keys = ["plain-0", "plain-1", "plain-2", "ignoring-0", "ignoring-1", "ignoring-2"];
      const config = (shift: number, team: string) =>
        forEachVm(keys, (key) =>
          vm(site.prefix + key, {
            network_interface: [{ subnetwork: spellings[(keys.indexOf(key) + shift) % spellings.length] }],
            ...(key.startsWith("ignoring") && { metadata: { team }, ...ignoring("metadata") }),
          }),
        );
      return [
        {
          title: "create",
          events: subnet(site, net, "10.50.0.0/24"),
          config: config(0, "red"),
          actions: forEachVm(keys, () => "create"),
          calls: keys.map((key) => `instances.insert ${site.prefix}${key}`),
          state: forEachVm(keys, () => ({ "network_interface[0].subnetwork": link(path) })),
        },
        { title: "edit the ignored field", config: config(0, "blue") },
        { title: "swap the spellings", config: config(1, "blue") },
      ];
    },
  },
  {
    name: "dynamic blocks hold values that are unknown until apply",
    steps(site) {
      const { prefix, project } = site;
      const email = `${prefix}runner@${project}.iam.gserviceaccount.com`;
      const keys = ["known-count", "unknown-count"];
      const machine = (key: string) => {
        const access_config = dynamic([{ nat_ip: ref(`google_compute_address.${key}`, "address") }]);
        const interfaces = [{ network: "default", access_config }, { subnetwork: `${prefix}net` }];
        return vm(prefix + key, {
          network_interface: dynamic(interfaces, { later: key === "unknown-count" }),
          service_account: dynamic([{ email: unknown(email), scopes: ["cloud-platform"] }]),
        });
      };
      const addresses = keys.map((key) => [`google_compute_address.${key}`, { name: `${prefix}${key}-ip` }] as const);
      return [
        {
          title: "create",
          events: subnet(site, `${prefix}net`, "10.60.0.0/24"),
          config: { ...Object.fromEntries(addresses), ...forEachVm(keys, machine) },
          actions: {
            ...Object.fromEntries(addresses.map(([address]) => [address, "create"])),
            ...forEachVm(keys, () => "create"),
          },
          calls: keys.flatMap((key) => [...reservation(`${prefix}${key}-ip`), `instances.insert ${prefix}${key}`]),
          state: forEachVm(keys, (key) => ({
            "network_interface[0].access_config[0].nat_ip": ref(`google_compute_address.${key}`, "address"),
            "network_interface[1].network_ip": /^10\.60\.0\./,
            "service_account[0].email": email,
          })),
        },
      ];
    },
    // The service account does not exist in a real project.
    needs: ["emulator"],
  },
];
