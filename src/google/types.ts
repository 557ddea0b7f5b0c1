// Google's own types for its API objects. Only types are imported, so nothing of those packages is shipped.
// The beta's types hold v1's fields too. The emulator and Discovery refuse a beta field that is not marked as one.
import type { compute_beta as compute } from "@googleapis/compute";
import type { container_v1beta1 as container } from "@googleapis/container";

export type { compute, container };

export type AccessConfig = compute.Schema$AccessConfig;
export type Address = compute.Schema$Address;
export type AttachedDisk = compute.Schema$AttachedDisk;
export type Disk = compute.Schema$Disk;
export type Image = compute.Schema$Image;
export type Instance = compute.Schema$Instance;
export type InstanceGroupManager = compute.Schema$InstanceGroupManager;
export type InstanceTemplate = compute.Schema$InstanceTemplate;
export type NetworkInterface = compute.Schema$NetworkInterface;
export type Scheduling = compute.Schema$Scheduling;
export type Subnetwork = compute.Schema$Subnetwork;

export type Cluster = container.Schema$Cluster;
export type ClusterUpdate = container.Schema$ClusterUpdate;
export type NodeConfig = container.Schema$NodeConfig;
export type NodePool = container.Schema$NodePool;
export type UpdateNodePool = container.Schema$UpdateNodePoolRequest;
