import { alreadyExists, badRequest, invalid, staleFingerprint } from "../../errors.ts";
import { trueOrFalse } from "../../router.ts";
import { type MessageShape, message, patchOf, text } from "../../shape.ts";
import type { JsonObject } from "../../types.ts";
import { parentOf } from "../../world.ts";
import { checkName } from "../checks.ts";
import { type Action, action, setLabels } from "../collection.ts";
import { linkTo } from "../paths.ts";
import { policyActions } from "../policies.ts";
import type { Subject } from "../references.ts";
import {
  Accelerators,
  DisplayDevice,
  type Instance,
  IntegrityPolicy,
  Metadata,
  Scheduling,
  ServiceAccount,
  ShieldedConfig,
  Tags,
} from "../shapes.ts";
import { discard } from "../store.ts";
import { checkStopped } from "./power.ts";
import { canonicalScheduling, changesNeedingStop } from "./scheduling.ts";
import {
  canonicalAccelerators,
  canonicalAccounts,
  canonicalMachineType,
  canonicalMetadata,
  canonicalPlatform,
  canonicalShielding,
  canonicalTags,
  checkFit,
  machineTypeOf,
} from "./settings.ts";

/** A method that only a stopped VM takes. `change` returns the fields to set. */
function whenStopped<B extends JsonObject>(
  what: string,
  body: MessageShape<B>,
  change: (body: B, instance: Instance, subject: Subject) => Instance,
  verb?: "PATCH",
): Action<Instance> {
  return action(body, {
    verb,
    apply(instance, request, subject) {
      checkStopped(instance, what);
      checkFit(Object.assign(instance, change(request, instance, subject)));
    },
  });
}

export const setters: Record<string, Action<Instance>> = {
  setLabels: setLabels({ operationType: "compute.instance.setLabels" }),
  ...policyActions<Instance>(1),
  setTags: action(Tags, {
    apply(instance, { items, fingerprint }) {
      if (fingerprint !== instance.tags?.fingerprint) throw staleFingerprint("tags");
      instance.tags = { items: canonicalTags(items) };
    },
  }),
  setMetadata: action(Metadata, {
    apply(instance, metadata) {
      if (metadata.fingerprint !== instance.metadata?.fingerprint) throw staleFingerprint("metadata");
      instance.metadata = canonicalMetadata(metadata);
    },
  }),
  setDeletionProtection: {
    query: { deletionProtection: trueOrFalse },
    apply(instance, _body, { query }) {
      instance.deletionProtection = query.deletionProtection?.toLowerCase() !== "false";
    },
  },
  // It merges: gcloud sends only what changes, and a null for what goes.
  setScheduling: action(patchOf(Scheduling), {
    apply(instance, request) {
      const type = machineTypeOf(instance);
      const scheduling = canonicalScheduling({ ...instance.scheduling, ...request }, type);
      const [field] = changesNeedingStop(canonicalScheduling(instance.scheduling, type), scheduling);
      if (field) checkStopped(instance, `scheduling.${field}`);
      checkFit(Object.assign(instance, { scheduling }));
    },
  }),
  setShieldedInstanceIntegrityPolicy: action(IntegrityPolicy, {
    verb: "PATCH",
    apply(instance, policy) {
      if (instance.status !== "RUNNING")
        throw badRequest("The integrity policy can be set only on a running instance.");
      instance.shieldedInstanceIntegrityPolicy = { ...instance.shieldedInstanceIntegrityPolicy, ...policy };
    },
  }),

  setMachineType: whenStopped("its machine type", message({ machineType: text }), (body, instance, subject) => {
    const machineType = canonicalMachineType(subject, body.machineType);
    const own = machineTypeOf(instance).gpus ? [] : instance.guestAccelerators;
    return { machineType, guestAccelerators: canonicalAccelerators(subject, { machineType }, own) };
  }),
  setMachineResources: whenStopped(
    "its accelerators",
    message({ guestAccelerators: Accelerators }),
    (body, instance, subject) => ({
      guestAccelerators: canonicalAccelerators(subject, instance, body.guestAccelerators),
    }),
  ),
  setMinCpuPlatform: whenStopped("its minimum CPU platform", message({ minCpuPlatform: text }), (body) => ({
    minCpuPlatform: canonicalPlatform(body.minCpuPlatform),
  })),
  setServiceAccount: whenStopped("its service account", ServiceAccount, (account, _instance, subject) => ({
    serviceAccounts:
      account.email || account.scopes?.length
        ? canonicalAccounts(subject, [{ ...account, email: account.email || "default" }])
        : [],
  })),
  updateDisplayDevice: whenStopped(
    "its display device",
    DisplayDevice,
    (patch, instance) => ({ displayDevice: { ...instance.displayDevice, ...patch } }),
    "PATCH",
  ),
  updateShieldedInstanceConfig: whenStopped(
    "its Shielded VM options",
    ShieldedConfig,
    (patch, instance) => ({
      shieldedInstanceConfig: canonicalShielding(instance, { ...instance.shieldedInstanceConfig, ...patch }),
    }),
    "PATCH",
  ),
  setName: whenStopped(
    "its name",
    message({ currentName: text, name: text }),
    ({ currentName, name }, instance, { world, path }) => {
      if (currentName !== instance.name)
        throw invalid("resource.currentName", currentName, "Must be the instance's name.");
      const renamed = `${parentOf(path)}/${checkName("resource.name", name)}`;
      if (world.get(renamed)) throw alreadyExists(renamed);
      discard(world, path);
      return { name, selfLink: linkTo(renamed) };
    },
  ),
};
