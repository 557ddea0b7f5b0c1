// What hashicorp/google and google-beta, from 7.33 to 8.0, do to a VM when they say "update in-place". Any other field
// changes live. The releases treat the fields that they share alike, so a plan's shape says all that is needed.
import { type Loss, type LossKind, loss } from "../../core/cost/loss.ts";
import { type Attributes, asList, asText, at, isUnknown, textAt, type Value } from "../../core/value.ts";
import { relativePath } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import { differs, holdsOnlyZeros } from "../plan-values.ts";
import { type Edit, type Effect, LIVE, makesNoCall, type Rule, under } from "./rule.ts";

const NIC = "network_interface.*.";
/** Scheduling settings that are sent only along with a change to one of the others. */
const PASSENGERS = "maintenance_interval preemption_notice_duration";
const SENT_SCHEDULING = under(
  "",
  `automatic_restart preemptible on_host_maintenance provisioning_model instance_termination_action availability_domain
   host_error_timeout_seconds skip_guest_os_shutdown graceful_shutdown node_affinities max_run_duration termination_time`,
);

export const vmRules: Rule[] = [
  [under("", "machine_type min_cpu_platform enable_display service_account"), stops],
  [under("", "shielded_instance_config advanced_machine_features"), stops],
  [under("scheduling.*.", "node_affinities max_run_duration termination_time"), stops],
  [["scheduling.*.graceful_shutdown"], (edit) => (edit.after.allow_stopping_for_update ? stops(edit) : LIVE)],
  [under("scheduling.*.", PASSENGERS), (edit) => (setsScheduling(edit) ? LIVE : makesNoCall())],
  [under(NIC, "network subnetwork subnetwork_project"), moves],
  [["desired_status"], changesPower],
  [[`${NIC}access_config`], readdsExternalIp],
  [under(NIC, "alias_ip_range alias_ipv6_range"), dropsAliasRanges],
  [under(NIC, "security_policy access_config ipv6_access_config"), setsSecurityPolicy],
  [[`${NIC}stack_type`], (edit) => (edit.to === "IPV4_IPV6" ? LIVE : dropsIpv6(edit))],
  [[`${NIC}ipv6_address`], ({ from, before }) => takesAway(before, named("ipv6", [from]))],
  [[`${NIC}internal_ipv6_prefix_length`], (edit) => (isMoving(edit) ? LIVE : failing("The provider crashes on it."))],
  [["attached_disk"], detachesDisks],
  [["boot_disk.*.initialize_params.*.size"], resizesBootDisk],
  [["boot_disk.*.interface", "scratch_disk.*.interface", `${NIC}ipv6_access_config`], makesNoCall],
];

const isOff = (vm: Attributes) => vm.current_status === "TERMINATED";
const failing = (reason: string): Effect => ({ level: "live", fails: [reason] });
const named = (kind: LossKind, values: (Value | undefined)[], certain = true) =>
  values.flatMap((value) => (asText(value) ? [loss(kind, asText(value), { certain })] : []));

/** A VM that is off uses nothing. */
const takesAway = (vm: Attributes, losses: Loss[]): Effect => ({
  level: losses.length > 0 && !isOff(vm) ? "interrupt" : "live",
  losses,
});

const externalIps = (configs: Value[]) =>
  named(
    "ephemeralIp",
    configs.map((config) => at(config, "nat_ip")),
    false,
  );

function goesDown(vm: Attributes): Required<Effect> {
  const hasLocalSsd = asList(vm.scratch_disk).length > 0;
  return {
    level: "restart",
    losses: [
      ...externalIps(asList(vm.network_interface).flatMap((nic) => asList(at(nic, "access_config")))),
      ...(vm.current_status === "SUSPENDED" ? [loss("memory")] : []),
    ],
    fails: hasLocalSsd ? ["The VM has local SSDs, and the provider does not tell the API what to do with them."] : [],
    notes: [],
  };
}

function stops({ before, after }: Edit): Effect {
  if (isOff(before)) return { level: "live", notes: ["The VM is stopped already."] };
  const effect = goesDown(before);
  const restarts = before.current_status !== "SUSPENDED" && after.desired_status !== "TERMINATED";
  if (restarts && !after.allow_stopping_for_update) {
    effect.fails.push("It needs a stop, and allow_stopping_for_update is not set.");
  }
  effect.notes.push(restarts ? "The VM is stopped and started." : "The VM is stopped, and stays so.");
  return effect;
}

const setsScheduling = ({ had, has }: Edit) => SENT_SCHEDULING.some((name) => differs(had[name], has[name]));

/** Only google-beta has the argument. It sets the policy anew with each access config, whether or not there is one. */
function setsSecurityPolicy({ had, before }: Edit): Effect {
  if (!("security_policy" in had) || before.current_status === "RUNNING") return LIVE;
  return failing("google-beta changes an access config or a security policy only while the VM runs.");
}

const isMoving = ({ had, has }: Edit) =>
  ["network", "subnetwork", "subnetwork_project"].some((name) => differs(had[name], has[name]));

/** The internal IP is sent only if it changes too, so the API picks a new one. */
function moves(edit: Edit): Effect {
  const effect = stops(edit);
  return { ...effect, losses: [...(effect.losses ?? []), ...named("internalIp", [edit.had.network_ip])] };
}

function changesPower({ to, before }: Edit): Effect {
  if (holdsOnlyZeros(to) || to === "RUNNING" || to === before.current_status || isOff(before)) return LIVE;
  const outcome = isUnknown(to) ? "may be stopped" : `is ${to === "SUSPENDED" ? "suspended" : "stopped"}`;
  return { ...goesDown(before), notes: [`The VM ${outcome}.`] };
}

/** Whichever part of it changes, the access config is deleted, and added again. */
function readdsExternalIp({ from, to, before }: Edit): Effect {
  if (asList(from).length === 0) return LIVE;
  const ip = textAt(from, 0, "nat_ip");
  const notes =
    ip && ip === at(to, 0, "nat_ip")
      ? ["The external IP is removed and asked for again. Unless it is reserved, that fails and the VM has none."]
      : [];
  return { ...takesAway(before, externalIps(asList(from))), notes };
}

function dropsAliasRanges({ from, to, before }: Edit): Effect {
  const dropped = asList(from).filter((range) => asList(to).every((other) => differs(range, other)));
  const ranges = dropped.map((range) => at(range, "ip_cidr_range"));
  return takesAway(before, named("aliasRange", ranges));
}

const dropsIpv6 = ({ had, before }: Edit): Effect =>
  takesAway(before, named("ipv6", [had.ipv6_address, at(had, "ipv6_access_config", 0, "external_ipv6")]));

const ATTACHMENT = under(
  "",
  `mode device_name force_attach kms_key_self_link
   disk_encryption_key_raw disk_encryption_key_rsa disk_encryption_service_account`,
);

function isSameAttachment(held: Value, wanted: Value): boolean {
  const [link, other] = [relativePath(textAt(held, "source")), relativePath(textAt(wanted, "source"))];
  const sameDisk = other !== "" && (link === other || link.endsWith(`/${other}`));
  return sameDisk && ATTACHMENT.every((name) => !differs(at(held, name), at(wanted, name)));
}

/** Device names stay with their place in the list, so a disk that only moves up is detached too. */
function detachesDisks({ from, to, before }: Edit): Effect {
  const detached = asList(from).filter((held) => !asList(to).some((wanted) => isSameAttachment(held, wanted)));
  const names = detached.map((disk) => lastSegment(textAt(disk, "source")));
  return takesAway(before, named("diskUse", names));
}

function resizesBootDisk({ from, to }: Edit): Effect {
  return typeof to === "number" && to < Number(from) ? failing("A disk cannot shrink.") : LIVE;
}
