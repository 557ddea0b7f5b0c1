import {
  block,
  bool,
  countingZero,
  duration,
  exactly,
  implying,
  int64,
  integer,
  keepLive,
  listOf,
  optional,
  resetTo,
  type Scalar,
  text,
} from "../../core/declare/index.ts";
import type { container } from "../../google/types.ts";
import { lasting, MAY_BE_SET_ELSEWHERE } from "./kinds.ts";

type Kubelet = container.Schema$NodeKubeletConfig;

/** The incumbent spells this flag as text, so that it can be left to the server. */
const flagAsText: Scalar<string, boolean> = {
  ...exactly("TRUE", "FALSE"),
  encode: (value) => value === "TRUE",
  decode: (json) => (json ? "TRUE" : "FALSE"),
};

const bySignal = (doc: string, kind = text) =>
  optional(
    block({
      memory_available: optional(kind, "For free memory."),
      nodefs_available: optional(kind, "For free space on the node's file system."),
      nodefs_inodes_free: optional(kind, "For free inodes on the node's file system."),
      imagefs_available: optional(kind, "For free space on the images' file system."),
      imagefs_inodes_free: optional(kind, "For free inodes on the images' file system."),
      pid_available: optional(kind, "For free process ids."),
    }),
    doc,
  );

/** Kubelet's own default, which the API may leave out. */
/** GKE's own description spells some of these in another case. */
const policy = (doc: string, standard: string, ...others: string[]) =>
  optional(implying({ ...exactly(standard, ...others), canonical: (value) => value.toLowerCase() }, standard), doc, {
    unset: resetTo(null),
  });

const SHUTDOWN_PERIODS = [0, 30, 120];
const shutdownPeriod: Scalar<number> = {
  ...integer(),
  expects: (value) => (SHUTDOWN_PERIODS.includes(value) ? undefined : `one of ${SHUTDOWN_PERIODS.join(", ")}`),
};

/** Zero switches the grace period off, which a pool that never set it has not done. */
const gracePeriod = <Key extends `shutdownGrace${string}` & keyof Kubelet>(key: Key) => ({
  api: { read: (kubelet: Kubelet): number | null => kubelet[key] ?? null, write: key },
  unset: keepLive(),
});

export const kubeletConfig = optional(
  block({
    cpu_manager_policy: optional(
      implying(exactly("none", "static"), "none"),
      "Whether pods may get CPUs to themselves.",
    ),
    cpu_cfs_quota: optional(countingZero(bool), "Enforce the CPU limits of containers.", {
      // The API leaves it out where it was never set, and that does not mean false.
      api: { read: ({ cpuCfsQuota }: Kubelet) => cpuCfsQuota ?? null, write: "cpuCfsQuota" },
      unset: resetTo(true, { initial: true }),
    }),
    cpu_cfs_quota_period: optional(duration, "The period over which CPU limits count."),
    memory_manager: optional(block({ policy: policy("The policy.", "None", "Static") }), "NUMA-aware memory."),
    topology_manager: optional(
      block({
        policy: policy("How strictly resources are aligned.", "none", "restricted", "single-numa-node", "best-effort"),
        scope: policy("What they are aligned for.", "container", "pod"),
      }),
      "NUMA alignment.",
    ),
    insecure_kubelet_readonly_port_enabled: optional(flagAsText, "Serve port 10255, which has no authentication.", {
      api: {
        read: ({ insecureKubeletReadonlyPortEnabled }: Kubelet) => insecureKubeletReadonlyPortEnabled ?? false,
        write: "insecureKubeletReadonlyPortEnabled",
      },
      unset: resetTo("FALSE"),
    }),
    pod_pids_limit: optional(int64(), "The most processes in a pod."),
    max_parallel_image_pulls: optional(integer(), "The most images to pull at once.", { unset: keepLive() }),
    container_log_max_size: optional(text, "The size at which a log is rotated, such as 10Mi."),
    container_log_max_files: optional(integer(), "The most log files of a container."),
    image_gc_low_threshold_percent: optional(integer(0, 100), "The disk use below which no image is removed."),
    image_gc_high_threshold_percent: optional(integer(0, 100), "The disk use above which images are removed."),
    image_minimum_gc_age: optional(duration, "How long an unused image stays at least."),
    image_maximum_gc_age: optional(duration, "How long an unused image stays at most."),
    allowed_unsafe_sysctls: optional(listOf(text), "The unsafe sysctls that pods may set."),
    single_process_oom_kill: optional(bool, "Out of memory, kill one process and not the whole container."),
    eviction_max_pod_grace_period_seconds: optional(integer(), "The longest that a soft eviction waits for a pod."),
    eviction_soft: bySignal("The levels below which pods are evicted."),
    eviction_soft_grace_period: bySignal("How long a level may be missed first.", duration),
    eviction_minimum_reclaim: bySignal("How much an eviction frees at least."),
    crash_loop_back_off: optional(
      block({
        max_container_restart_period: optional(lasting(duration, "1s", "5m"), "The longest pause between restarts."),
      }),
      "How a container that keeps crashing is restarted.",
      MAY_BE_SET_ELSEWHERE,
    ),
    shutdown_grace_period_seconds: optional(
      countingZero(shutdownPeriod),
      "How long a Spot node delays its shutdown for its pods: 0, 30 or 120.",
      gracePeriod("shutdownGracePeriodSeconds"),
    ),
    shutdown_grace_period_critical_pods_seconds: optional(
      countingZero(integer(0, 120)),
      "The part of that time which is kept for critical pods.",
      gracePeriod("shutdownGracePeriodCriticalPodsSeconds"),
    ),
  }),
  "Kubelet settings.",
  { unset: resetTo({}) },
);
