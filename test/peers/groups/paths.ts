// Every other way in which a plan reaches a group's VMs.
import { type Body, type Config, PROJECT, REGION, ref, unknown, ZONE } from "../../support/index.ts";
import { BOOT, type Case, GENTLE, GROUP, group, MEMBER, REGION_GROUP, template, versionOf, vmsOf } from "./parts.ts";

type Side = { template?: Body; group?: Body | null; member?: Body | null; canary?: Body; more?(name: string): Config };
type Rest = Omit<Case, "before" | "after">;

const REPLACING = { ...GENTLE, minimal_action: "REPLACE" };
const LAZY = { ...REPLACING, type: "OPPORTUNISTIC" };
const LABEL = { labels: { a: "1" } };
const SMALLER = { machine_type: "n2-standard-2" };
const NEW_IMAGE = { disk: [{ source_image: "debian-cloud/debian-11" }] };
const SPREAD = { ...GENTLE, max_unavailable_fixed: 3 };
const STATEFUL = { target_size: null, update_policy: { ...LAZY, replacement_method: "RECREATE" } };
const withMetadata = (value: string, rest: Body = {}) => ({ preserved_state: { metadata: { role: value } }, ...rest });

function sideOf(name: string, side: Side, isRegional: boolean): Config {
  const type = isRegional ? REGION_GROUP : GROUP;
  const canary = side.canary && {
    version: [versionOf(name), versionOf(`${name}x`, { name: "canary", target_size: side.canary })],
  };
  const owner = {
    [isRegional ? "region_instance_group_manager" : "instance_group_manager"]: ref(`${type}.${name}`, "name"),
  };
  const member = `${isRegional ? "google_compute_region_per_instance_config" : MEMBER}.${name}`;
  return {
    ...template(name, side.template),
    ...(side.group !== null && group(name, { target_size: 3, ...canary, ...side.group }, type)),
    ...(side.member && { [member]: { name: `${name}-one`, ...owner, ...side.member } }),
    ...side.more?.(name),
  };
}

/** `after` is laid over `before`. */
function change(before: Side, after: Side, rest: Rest): Case {
  const isRegional = rest.at?.includes("region") === true;
  const next = { ...before, ...after, group: after.group === null ? null : { ...before.group, ...after.group } };
  return {
    before: (name) => sideOf(name, before, isRegional),
    after: (name) => sideOf(name, next, isRegional),
    ...rest,
  };
}

const spare = (body: Body) => (name: string) => template(`${name}x`, body);
const using = (before: (name: string) => Body, after: (name: string) => Body, rest: Rest, other = SMALLER): Case => {
  const side = (body) => (name: string) => sideOf(name, { group: body(name), more: spare(other) }, false);
  return { before: side(before), after: side(after), ...rest };
};

async function call(emulator, path: string, body: object) {
  const headers = { authorization: "Bearer x", "content-type": "application/json" };
  const reply = await fetch(`${emulator.url}/compute/v1/projects/${PROJECT}/${path}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(await reply.text());
}

/** Leaves the group's VMs on a template that neither the config nor the state has. */
async function fallBehind(emulator, name: string) {
  const path = `zones/${ZONE}/instanceGroupManagers/${name}`;
  const { instanceTemplate } = emulator.get(`projects/${PROJECT}/${path}`);
  const { selfLink } = emulator.add(`projects/${PROJECT}/global/instanceTemplates/${name}-older`);
  await call(emulator, `${path}/setInstanceTemplate`, { instanceTemplate: selfLink });
  await emulator.idle();
  await call(emulator, `${path}/applyUpdatesToInstances`, { allInstances: true });
  await emulator.idle();
  await call(emulator, `${path}/setInstanceTemplate`, { instanceTemplate });
}

async function emptyOneZone(emulator, name: string) {
  const instances = vmsOf(emulator, name).flatMap(({ selfLink }) =>
    String(selfLink).includes(ZONE) ? [selfLink] : [],
  );
  await call(emulator, `regions/${REGION}/instanceGroupManagers/${name}/deleteInstances`, { instances });
}

const disk =
  (device_name: string) =>
  (name: string): Body => ({
    preserved_state: { disk: [{ device_name, source: ref(`google_compute_disk.${name}`, "id") }] },
  });
function preserving(before: (name: string) => Body, after: (name: string) => Body, rest: Rest): Case {
  const more = (name: string) => ({ [`google_compute_disk.${name}`]: { name, image: BOOT.source_image } });
  const side = (body) => (name: string) => sideOf(name, { group: STATEFUL, member: body(name), more }, false);
  return { before: side(before), after: side(after), at: MEMBER, ...rest };
}
const configured = (before: Body, after: Side, rest: Rest, policy: Body = STATEFUL) =>
  change({ group: policy, member: withMetadata("a", before) }, after, { at: MEMBER, ...rest });
const EAGER = { ...STATEFUL, update_policy: { ...REPLACING, replacement_method: "RECREATE" } };

export const PATHS: [string, Case][] = Object.entries({
  "a label under minimal_action REPLACE": change(
    { group: { target_size: 7, update_policy: REPLACING } },
    { template: LABEL },
    { level: "replace", says: /7 VMs will be replaced, 1 at a time\..*needs only REFRESH.*no health check/s },
  ),
  "a label under minimal_action RESTART": change(
    { group: { update_policy: { ...GENTLE, minimal_action: "RESTART" } } },
    { template: LABEL },
    { level: "restart" },
  ),
  "a new image names each group that rolls": change(
    { group: { update_policy: { ...GENTLE, max_surge_fixed: 2, max_unavailable_fixed: 0 } } },
    { template: NEW_IMAGE },
    { level: "replace", says: /3 VMs will be replaced, 2 at a time, with none unavailable/ },
  ),
  "a new template leaves an opportunistic group's VMs behind": change(
    { group: { target_size: 7, update_policy: LAZY } },
    { template: NEW_IMAGE },
    { level: "live", says: /7 VMs stay on the old template/ },
  ),
  "a group without a policy is opportunistic": change(
    { group: { update_policy: undefined } },
    { template: NEW_IMAGE },
    { level: "live", says: /3 VMs stay on the old template/ },
  ),
  "a policy that lets all VMs go at once": change(
    { group: { update_policy: SPREAD } },
    { template: SMALLER },
    { level: "restart", says: /3 VMs will be restarted, all at once.*whole group may be down/s },
  ),
  "an update above the ceiling": change(
    { group: { update_policy: { ...GENTLE, most_disruptive_allowed_action: "RESTART" } }, more: spare(NEW_IMAGE) },
    { canary: { fixed: 1 } },
    { level: "live", bound: "replace", fails: /most disruptive allowed action/ },
  ),
  "a label that is not known until apply": change({}, { template: { labels: { a: unknown("1") } } }, { level: "live" }),
  "a disk size that is not known until apply": change(
    {},
    { template: { disk: [{ ...BOOT, disk_size_gb: unknown(30) }] } },
    { level: "replace", says: /3 VMs may be replaced.*not known until apply/s },
  ),
  "a link that passes through another resource": using(
    () => ({}),
    (name) => ({
      version: [{ instance_template: unknown(versionOf(`${name}x`).instance_template) }],
      update_policy: { ...GENTLE, most_disruptive_allowed_action: "RESTART" },
    }),
    { level: "restart", says: /cannot be known.*from REFRESH to RESTART/s },
  ),
  "a switch to another existing template": using(
    () => ({}),
    (name) => ({ version: [versionOf(`${name}x`)] }),
    { level: "restart" },
  ),
  "a link with the unique id": {
    before: (name) =>
      sideOf(
        name,
        {
          group: {
            version: [{ instance_template: ref(`google_compute_instance_template.${name}`, "self_link_unique") }],
          },
        },
        false,
      ),
    after: (name) =>
      sideOf(
        name,
        {
          template: SMALLER,
          group: {
            version: [{ instance_template: ref(`google_compute_instance_template.${name}`, "self_link_unique") }],
          },
        },
        false,
      ),
    level: "restart",
  },
  "a regional template and group": {
    ...Object.fromEntries(
      Object.entries({ before: {}, after: SMALLER }).map(([when, body]) => [
        when,
        (name: string) => ({
          ...template(name, body, "google_compute_region_instance_template"),
          ...group(
            name,
            {
              target_size: 6,
              update_policy: SPREAD,
              version: [{ instance_template: ref(`google_compute_region_instance_template.${name}`, "id") }],
            },
            REGION_GROUP,
          ),
        }),
      ]),
    ),
    at: REGION_GROUP,
    level: "restart",
    says: /6 VMs will be restarted, 3 at a time/,
  } as Case,
  "a group with no VMs": change(
    { group: { target_size: 0, update_policy: REPLACING } },
    { template: NEW_IMAGE },
    { level: "live" },
  ),
  "a version's name": using(
    () => ({ update_policy: REPLACING }),
    (name) => ({ update_policy: REPLACING, version: [versionOf(name, { name: "two" })] }),
    { level: "replace", says: /name changes/ },
  ),
  "a canary": change(
    { more: spare(NEW_IMAGE) },
    { canary: { fixed: 1 } },
    { level: "replace", says: /1 VM will be replaced/ },
  ),
  "a canary whose template is new": change(
    {},
    { more: spare(SMALLER), canary: { fixed: 2 } },
    { level: "restart", guardBound: "replace" },
  ),
  "a canary that grows by a percentage": change(
    { group: { target_size: 10 }, more: spare(SMALLER), canary: { percent: 10 } },
    { canary: { percent: 35 } },
    { level: "restart", says: /3 VMs will be restarted/ },
  ),
  "a canary that is withdrawn": change(
    { more: spare(SMALLER), canary: { fixed: 2 } },
    { canary: undefined },
    { level: "restart", says: /2 VMs will/ },
  ),
  "a canary of size 0 rolls nothing, although its diff never ends": change(
    { group: { update_policy: REPLACING }, more: spare(NEW_IMAGE), canary: { fixed: 0 } },
    {},
    { level: "live", served: { level: "live" } },
  ),
  "a canary that grows from 0": change(
    { more: spare(SMALLER), canary: { fixed: 0 } },
    { canary: { fixed: 2 } },
    { level: "restart", says: /2 VMs will/ },
  ),
  "a new canary beside a main template that is replaced": change(
    {},
    { template: LABEL, more: spare(NEW_IMAGE), canary: { fixed: 1 } },
    { level: "replace", says: /^1 VM (will|may) be replaced/m },
  ),
  "both templates of a canary's group are replaced": change(
    { more: spare(SMALLER), canary: { fixed: 1 } },
    { template: LABEL, more: spare({ ...SMALLER, ...LABEL }) },
    { level: "restart", mayBeSpared: true, says: /Up to 2 VMs may be restarted/ },
  ),
  "a canary is promoted by its link": using(
    (name) => ({ version: [versionOf(name), versionOf(`${name}x`, { name: "canary", target_size: { fixed: 1 } })] }),
    (name) => ({ version: [versionOf(`${name}x`)] }),
    { level: "restart", says: /2 VMs will be restarted/ },
  ),
  "a canary is promoted by an edit of the main template": change(
    { more: spare(SMALLER), canary: { fixed: 1 } },
    { template: SMALLER, canary: undefined },
    { level: "restart", says: /2 VMs will be restarted/ },
  ),
  "a canary grows while the main template is replaced": change(
    { more: spare(SMALLER), canary: { fixed: 1 } },
    { template: LABEL, canary: { fixed: 2 } },
    { level: "restart", says: /1 VM will be restarted/ },
  ),
  "a canary grows with its group": change(
    { more: spare(SMALLER), canary: { fixed: 1 } },
    { canary: { fixed: 3 }, group: { target_size: 5 } },
    { level: "restart", mayBeSpared: true, says: /Up to 2 VMs may be restarted/ },
  ),
  all_instances_config: change(
    { group: { update_policy: REPLACING } },
    { group: { all_instances_config: LABEL } },
    { level: "replace" },
  ),
  "all_instances_config under REFRESH": change(
    {},
    { group: { all_instances_config: { metadata: { a: "1" } } } },
    { level: "live", says: /3 VMs will be refreshed/ },
  ),
  "turning proactive while up to date": change(
    { group: { update_policy: LAZY } },
    { group: { update_policy: REPLACING } },
    { level: "live" },
  ),
  "turning proactive while behind": change(
    { group: { update_policy: LAZY } },
    { group: { update_policy: GENTLE } },
    { level: "replace", meanwhile: fallBehind, says: /Up to 3 VMs may be replaced/ },
  ),
  "a smaller size": change(
    {},
    { group: { target_size: 2 } },
    { level: "interrupt", shrinks: true, says: /1 VM of the 3 running will be deleted/ },
  ),
  "a size of 0": change(
    {},
    { group: { target_size: 0 } },
    { level: "interrupt", shrinks: true, says: /No VM will be left running/ },
  ),
  "a size that is not known until apply": change(
    {},
    { group: { target_size: unknown(1) } },
    { level: "interrupt", shrinks: true, says: /Up to 3 VMs/ },
  ),
  "a larger size": change({}, { group: { target_size: 4 } }, { level: "live" }),
  "fewer stopped VMs": change(
    { group: { target_stopped_size: 2 } },
    { group: { target_stopped_size: 1 } },
    { level: "interrupt", shrinks: true },
  ),
  "fewer suspended VMs": change(
    { group: { target_suspended_size: 2 } },
    { group: { target_suspended_size: 1 } },
    { level: "interrupt", shrinks: true },
  ),
  "more stopped VMs": change({}, { group: { target_stopped_size: 1 } }, { level: "live" }),
  "standby VMs roll too": change(
    { group: { target_stopped_size: 1 } },
    { template: NEW_IMAGE },
    { level: "replace", says: /4 VMs will be replaced/ },
  ),
  redistribution: change(
    {
      group: {
        target_size: 6,
        update_policy: { ...SPREAD, instance_redistribution_type: "NONE" },
        lifecycle: { ignore_changes: ["target_size"] },
      },
    },
    { group: { update_policy: { ...SPREAD, instance_redistribution_type: "PROACTIVE" } } },
    { at: REGION_GROUP, level: "interrupt", shrinks: true, meanwhile: emptyOneZone },
  ),
  "a named port": change(
    { group: { update_policy: REPLACING } },
    { group: { named_port: [{ name: "http", port: 80 }] } },
    { level: "live" },
  ),
  "a stateful rule that is removed": change(
    { group: { ...EAGER, target_size: 1, stateful_disk: [{ device_name: "persistent-disk-0" }] } },
    { group: { stateful_disk: undefined } },
    { level: "live" },
  ),
  "deleting the group": change({}, { group: null }, { level: "replace", says: /deleted at once/ }),
  "replacing the group": using(
    () => ({}),
    (name) => ({ base_instance_name: `${name}-new` }),
    { level: "replace" },
  ),
  "ABANDON does not save a zonal group": change(
    { group: { deletion_policy: "ABANDON" } },
    { group: null },
    { level: "replace", served: { level: "live" } },
  ),
  "ABANDON saves a regional group": change(
    { group: { deletion_policy: "ABANDON", update_policy: SPREAD } },
    { group: null },
    { level: "live", at: REGION_GROUP },
  ),
  "nor does PREVENT": change(
    { group: { deletion_policy: "PREVENT" } },
    { group: null },
    { level: "replace", served: { level: "live", fails: /may not be deleted/ } },
  ),
  "an abandoned config keeps its VM": configured(
    { deletion_policy: "ABANDON", remove_instance_on_destroy: true },
    { member: null },
    { level: "live" },
  ),

  "a size that fights the per-instance configs": change(
    { group: { ...STATEFUL, target_size: 1 }, member: withMetadata("a") },
    {},
    { level: "replace", says: /stateful.*leave target_size unset/s, served: { level: "live" } },
  ),
  "a config's metadata": configured(
    {},
    { member: withMetadata("b") },
    { level: "live", says: /Its VM will be refreshed/ },
  ),
  "a config's minimal_action alone": configured(
    {},
    { member: withMetadata("a", { minimal_action: "RESTART" }) },
    { level: "restart" },
  ),
  "a config in a proactive group": configured(
    {},
    { member: withMetadata("b") },
    { level: "replace", says: /group is proactive/ },
    EAGER,
  ),
  "a config applies the template that an opportunistic group held back": configured(
    {},
    { member: withMetadata("b"), template: NEW_IMAGE },
    { level: "replace", says: /current template/ },
  ),
  "a config applies a template from an earlier run": configured(
    {},
    { member: withMetadata("b") },
    { level: "replace", meanwhile: fallBehind },
  ),
  "a regional config": configured(
    {},
    { member: withMetadata("b", { minimal_action: "REPLACE" }) },
    { level: "replace", at: "google_compute_region_per_instance_config" },
    { target_size: null, update_policy: { ...LAZY, max_unavailable_fixed: 3, instance_redistribution_type: "NONE" } },
  ),
  "a config's disk that is dropped": preserving(disk("data"), () => withMetadata("a"), { level: "interrupt" }),
  "a config's disk that is added": preserving(() => withMetadata("a"), disk("data"), { level: "live" }),
  "a config's boot disk": preserving(() => withMetadata("a"), disk("persistent-disk-0"), { level: "replace" }),
  "a deleted config leaves its VM": configured(
    {},
    { member: null },
    { level: "live", says: /VM stays.*already a member/ },
  ),
  "a deleted config in a proactive group": configured({}, { member: null }, { level: "replace" }, EAGER),
  remove_instance_on_destroy: configured(
    { remove_instance_on_destroy: true },
    { member: null },
    { level: "replace", says: /VM will be deleted/ },
  ),
  remove_instance_state_on_destroy: configured(
    { remove_instance_state_on_destroy: true },
    { member: null },
    { level: "live" },
  ),
});
