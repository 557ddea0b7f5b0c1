// The settings that only Steady has, which the provider and some resources share.
import {
  block,
  bool,
  countingZero,
  type Diagnostic,
  defaultTo,
  duration,
  fieldsOf,
  integer,
  invalid,
  isUnknown,
  itemsOf,
  listOf,
  type Maybe,
  matching,
  optional,
  parseDuration,
  pathsIn,
  required,
  type Scalar,
  type State,
  text,
} from "../../core/declare/index.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { link } from "../../google/kinds/link.ts";

/** False is a setting of its own, as it overrides the provider's. */
const override = (doc: string) => optional(countingZero(bool), `${doc} Default: the provider's setting.`, { api: {} });

export const SNAPSHOT_DOC = "Delete no persistent disk until a snapshot of it is ready.";
export const SWAP_DOC = "Put a new boot image, snapshot or source onto the same VM, in place of replacing the VM.";
export const snapshotField = override(SNAPSHOT_DOC);
export const swapField = override(SWAP_DOC);

type Switch = "snapshot_before_delete" | "swap_boot_disk";

type Switches<Name extends Switch> = Record<Name, Maybe<boolean>>;

const settingOf = <Name extends Switch>(name: Name, own: Switches<Name>, defaults: object) =>
  own[name] ?? (defaults as Switches<Name>)[name];

/** Whether it is not known until apply. */
export const isOpen = <Name extends Switch>(name: Name, own: Switches<Name>, defaults: object): boolean =>
  isUnknown(settingOf(name, own, defaults));

/** One that is open counts as on, so that a plan shows the most that it can do. */
export const isOn = <Name extends Switch>(name: Name, own: Switches<Name>, defaults: object): boolean =>
  settingOf(name, own, defaults) === true || isOpen(name, own, defaults);

export const ROLLOUT_DEFAULTS = { max_unavailable: 1, settle: "30s", ready_timeout: "10m" };

const labelKey: Scalar<string> = { ...text, expects: (key) => labelMap.expectsKey?.(key)?.replace(/^keys/, "a key") };
const timeLimit: Scalar<string> = {
  ...duration,
  expects: (value) => duration.expects?.(value) ?? (parseDuration(value) === 0 ? "a duration above zero" : undefined),
};
const command = listOf(matching(/^[^\0]*$/, "text without a NUL character"), { ordered: true });

/** It is sought when a rollout begins. The service mostly depends on the VM, so no create may wait for it. */
const backendServiceLink = { ...link("backendServices", { within: ["global", "regions"] }), absent: undefined };

const rolloutFields = {
  label: required(labelKey, "VMs of the project that share this label's value are a group."),
  max_unavailable: optional(countingZero(integer(1)), "How many members may be down or not ready at once.", {
    unset: defaultTo(ROLLOUT_DEFAULTS.max_unavailable),
  }),
  settle: optional(duration, "How long a member must stay ready before the next one goes.", {
    unset: defaultTo(ROLLOUT_DEFAULTS.settle),
  }),
  ready_timeout: optional(timeLimit, "How long a member may take to become ready.", {
    unset: defaultTo(ROLLOUT_DEFAULTS.ready_timeout),
  }),
  ready_command: optional(command, "A program and its arguments. A member is ready if it exits with 0."),
  drain_command: optional(command, "A program and its arguments, run before a member goes down."),
  ready_backend_service: optional(backendServiceLink, "A backend service that must report the member as healthy."),
  ready_guest_attribute: optional(
    matching(/^[\w.-]+\/[\w.-]+$/, "NAMESPACE/KEY, such as app/ready"),
    "A guest attribute, into which the guest writes the time at which it became ready.",
  ),
};

export const rolloutKind = block(rolloutFields);
export type RolloutSettings = State<typeof rolloutFields>;
export const ROLLOUT_DOC = "Takes the VMs of a group down in turn.";
export const rolloutField = optional(rolloutKind, `${ROLLOUT_DOC} It stands in place of the provider's whole block.`, {
  api: {},
});

/** A list drops its empty items, and in a command that would shift the arguments after them. */
export function checkCommands({ rollout }: { rollout?: Maybe<RolloutSettings> }): Diagnostic[] {
  return (["ready_command", "drain_command"] as const).flatMap((name) => {
    const words = itemsOf(fieldsOf(rollout)[name]);
    const where = pathsIn<{ rollout: RolloutSettings }>()("rollout", name);
    return words.some(Boolean) && !words.every(Boolean)
      ? [invalid(where, "a list with an empty item", "text in every item")]
      : [];
  });
}
