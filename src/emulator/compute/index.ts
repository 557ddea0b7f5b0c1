import type { Method } from "../router.ts";
import { addresses } from "./addresses.ts";
import { backendServices } from "./balancing/backend-services.ts";
import { healthChecks } from "./balancing/health-checks.ts";
import { instanceGroups } from "./balancing/instance-groups.ts";
import { catalogueMethods } from "./catalogue.ts";
import type { Collection } from "./collection.ts";
import { networkAttachments, reservations, resourcePolicies, securityPolicies, storagePools } from "./companions.ts";
import { disks } from "./disks.ts";
import { firewalls } from "./firewalls.ts";
import { familyMethods, images } from "./images.ts";
import { instances } from "./instances/index.ts";
import { autoscalers } from "./managed/autoscalers.ts";
import { instanceGroupManagers } from "./managed/managers.ts";
import { networks, subnetworks } from "./networks.ts";
import type { Cloud } from "./operations.ts";
import { setCommonInstanceMetadata } from "./project-metadata.ts";
import { collectionMethods, operationMethods } from "./routes.ts";
import { instantSnapshots, snapshots } from "./snapshots.ts";
import { instanceTemplates } from "./templates/templates.ts";

export const collections: Collection[] = [
  instances,
  instanceTemplates,
  disks,
  addresses,
  images,
  networks,
  subnetworks,
  snapshots,
  instantSnapshots,
  resourcePolicies,
  storagePools,
  networkAttachments,
  reservations,
  securityPolicies,
  instanceGroups,
  instanceGroupManagers,
  autoscalers,
  firewalls,
  healthChecks,
  backendServices,
];

export function computeMethods(cloud: Cloud): Method[] {
  return [
    ...operationMethods(cloud),
    ...collections.flatMap((collection) => collectionMethods(cloud, collection)),
    setCommonInstanceMetadata(cloud),
    ...familyMethods(cloud.world),
    ...catalogueMethods(cloud.world),
  ];
}
