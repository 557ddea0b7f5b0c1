import { ref } from "../support/config.ts";
import { bootFrom, forEachVm, IMAGE, ignoring, link, replaced, replacement, VM, vm } from "./parts.ts";
import type { Event, Scenario, Site, Step } from "./scenario.ts";

const imagePath = ({ project, prefix }: Site, name: string) => `projects/${project}/global/images/${prefix}${name}`;
const publish = (path: string, family?: string): Event => ({ add: path, fields: family ? { family } : {} });

function create(name: string, image: string, events: Event[], bootsFrom: string): Step {
  return {
    title: "create",
    events,
    config: { [VM]: vm(name, bootFrom(image)) },
    actions: { [VM]: "create" },
    calls: [`instances.insert ${name}`],
    state: { [VM]: { [IMAGE]: link(bootsFrom) } },
  };
}

function familyMovesOn(name: string, selector: string, family: string, old: string, newer: string): Step[] {
  return [
    create(name, selector, [publish(old, family)], old),
    { title: "a newer image appears", events: [publish(newer, family)] },
    { title: "the old image is deleted", events: [{ remove: old }], calls: [] },
  ];
}

export const imageScenarios: Scenario[] = [
  {
    name: "a public family whose images are named otherwise",
    needs: ["emulator"],
    steps({ prefix }) {
      const image = (date: string) => `projects/ubuntu-os-cloud/global/images/ubuntu-1404-trusty-v${date}`;
      const family = "ubuntu-1404-lts";
      return familyMovesOn(`${prefix}vm`, `ubuntu-os-cloud/${family}`, family, image("20200101"), image("20200202"));
    },
  },
  {
    name: "a private family with unrelated image names",
    steps(site) {
      const family = `${site.prefix}golden`;
      const selector = `projects/${site.project}/global/images/family/${family}`;
      return familyMovesOn(
        `${site.prefix}vm`,
        selector,
        family,
        imagePath(site, "packer-17"),
        imagePath(site, "build-a9"),
      );
    },
  },
  {
    name: "a change of family from web-canary to web is a replacement",
    steps(site) {
      const [name, web] = [`${site.prefix}vm`, `${site.prefix}web`];
      const [canary, stable] = [imagePath(site, "web-canary-1"), imagePath(site, "web-1")];
      const events = [publish(canary, `${web}-canary`), publish(stable, web)];
      return [
        create(name, `${site.project}/${web}-canary`, events, canary),
        {
          title: "change the family",
          config: { [VM]: vm(name, bootFrom(`${site.project}/${web}`)) },
          actions: { [VM]: "replace" },
          warnings: [replaced(name, site, "initialize_params", "image", "boot disk")],
          calls: replacement(name),
          state: { [VM]: { [IMAGE]: link(stable) } },
        },
      ];
    },
  },
  {
    name: "ignore_changes on whole blocks, and an image by its bare name",
    steps(site) {
      const { prefix } = site;
      const keys = ["nic", "disk", "bare"];
      const config = (edited: boolean) => ({
        "google_compute_instance.nic": vm(`${prefix}nic`, {
          network_interface: [{ network: "default", access_config: edited ? [] : [{}] }],
          ...ignoring("network_interface"),
        }),
        "google_compute_instance.disk": vm(`${prefix}disk`, {
          ...bootFrom(edited ? `${prefix}base` : "debian-cloud/debian-12"),
          ...ignoring("boot_disk[0].initialize_params"),
        }),
        "google_compute_instance.bare": vm(`${prefix}bare`, bootFrom(`${prefix}base`)),
      });
      return [
        {
          title: "create",
          events: [publish(imagePath(site, "base"))],
          config: config(false),
          actions: forEachVm(keys, () => "create"),
          calls: keys.map((key) => `instances.insert ${prefix}${key}`),
          state: { "google_compute_instance.bare": { [IMAGE]: link(imagePath(site, "base")) } },
        },
        { title: "edit the ignored blocks", config: config(true) },
      ];
    },
  },
  {
    name: "the image data source moves on to a newer image",
    steps(site) {
      const [name, family] = [`${site.prefix}vm`, `${site.prefix}app`];
      const [old, newer] = [imagePath(site, "app-1"), imagePath(site, "app-2")];
      const data = "data.google_compute_image.app";
      return [
        {
          ...create(name, old, [publish(old, family)], old),
          config: { [data]: { family }, [VM]: vm(name, bootFrom(ref(data, "self_link"))) },
        },
        {
          title: "a newer image appears",
          events: [publish(newer, family)],
          actions: { [VM]: "replace" },
          warnings: [replaced(name, site, "image", "family")],
          calls: replacement(name),
          state: { [VM]: { [IMAGE]: link(newer) } },
        },
      ];
    },
  },
];
