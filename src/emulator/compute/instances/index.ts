import { badRequest, invalid } from "../../errors.ts";
import { anyValue } from "../../router.ts";
import { leaveGroups } from "../balancing/members.ts";
import type { Collection } from "../collection.ts";
import { storedKey } from "../encryption.ts";
import { forgetAttributes, getGuestAttributes } from "../guests/attributes.ts";
import { pathOf, scopeOf } from "../paths.ts";
import type { Subject } from "../references.ts";
import { type Disk, Instance } from "../shapes.ts";
import { discard } from "../store.ts";
import { withTemplate } from "../templates/instantiate.ts";
import { attachAll, diskActions } from "./attached-disks.ts";
import { interfaceActions } from "./interface-actions.ts";
import { addInterface } from "./interfaces.ts";
import { patchPartnerMetadata } from "./partner-metadata.ts";
import { testIamPermissions } from "./permissions.ts";
import { checkCapacity, powerActions, powerOn, stopping } from "./power.ts";
import { setters } from "./setters.ts";
import { canonicalSettings, canonicalShielding, checkFit } from "./settings.ts";
import { updateAction } from "./update.ts";

const HOSTNAME = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)+$/;

function createInstance(request: Instance, subject: Subject): Instance {
  const { disks = [], networkInterfaces = [], ...rest } = request;
  if (rest.hostname && !HOSTNAME.test(rest.hostname))
    throw invalid("resource.hostname", rest.hostname, "Must be a fully qualified domain name.");
  if (networkInterfaces.length === 0)
    throw invalid("resource.networkInterfaces", "", "At least one network interface is required.");
  const instance: Instance = {
    ...rest,
    ...canonicalSettings(subject, request),
    instanceEncryptionKey: storedKey("resource.instanceEncryptionKey", rest.instanceEncryptionKey),
    cpuPlatform: "Unknown CPU Platform",
    resourceStatus: { scheduling: {} },
    satisfiesPzi: true,
    startRestricted: false,
  };
  attachAll(instance, disks, subject);
  for (const nic of networkInterfaces) addInterface(instance, nic, subject);
  instance.shieldedInstanceConfig = canonicalShielding(instance, rest.shieldedInstanceConfig);
  if (instance.shieldedInstanceConfig) instance.shieldedInstanceIntegrityPolicy ??= { updateAutoLearnPolicy: true };
  checkFit(instance);
  checkCapacity(instance, subject);
  return instance;
}

export const instances: Collection<Instance> = {
  name: "instances",
  kind: "instance",
  apis: { zones: "instances" },
  shape: Instance,
  creating: "PROVISIONING",
  insertQuery: { sourceInstanceTemplate: anyValue },
  expand: withTemplate,
  create: createInstance,
  created: powerOn,
  sample: (fields, { path }) => ({
    disks: [
      {
        boot: true,
        autoDelete: true,
        initializeParams: { sourceImage: "projects/debian-cloud/global/images/family/debian-12" },
      },
    ],
    networkInterfaces: [{}],
    ...fields,
    machineType: fields.machineType?.includes("/")
      ? fields.machineType
      : `${scopeOf(path)}/machineTypes/${fields.machineType ?? "e2-medium"}`,
  }),
  deleting: stopping,
  checkDelete(instance) {
    if (instance.deletionProtection)
      throw badRequest("Invalid resource usage: 'Resource cannot be deleted if it's protected against deletion.'.");
  },
  deleted(instance, { world, path }) {
    leaveGroups(world, path);
    forgetAttributes(world, path);
    for (const { autoDelete, source } of instance.disks ?? []) {
      if (autoDelete && source && !world.get<Disk>(pathOf(source))?.users) discard(world, pathOf(source));
    }
  },
  actions: {
    ...powerActions,
    ...setters,
    ...diskActions,
    ...interfaceActions,
    patchPartnerMetadata,
    update: updateAction,
  },
  reads: { getGuestAttributes, testIamPermissions },
};
