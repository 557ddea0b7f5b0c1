import {
  block,
  blocks,
  bool,
  defaultTo,
  int64,
  integer,
  listOf,
  type Maybe,
  mapOf,
  matching,
  oneOf,
  optional,
  orNewer,
  required,
  resetTo,
  SERVER_PICKS,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { choice, MAY_BE_SET_ELSEWHERE, seconds, toggle } from "./kinds.ts";

const prefixed = (prefix: string, ...names: string[]) =>
  choice(`${prefix}_UNSPECIFIED`, ...names.map((name) => `${prefix}_${name}`));

const swapSize = block({
  swap_size_gib: optional(int64(), "The size in GiB."),
  swap_size_percent: optional(integer(0, 100), "The size as a share of the disk."),
});

type Stored = { gcs_uri: Maybe<string>; gcs_generation: Maybe<number> };

/** A generation belongs to one object, so it is not carried over to another. */
const generationOfSameObject = ({ owner }: Site<Stored>, prior: Stored | null) =>
  prior && prior.gcs_uri === owner.gcs_uri ? prior.gcs_generation : SERVER_PICKS;

const initScript = block({
  gcs_uri: optional(matching(/^gs:\/\/[^/]+\/./, "gs://BUCKET/OBJECT"), "The Cloud Storage object that holds it."),
  gcs_generation: optional(int64(), "That object's generation.", {
    unset: defaultTo(generationOfSameObject, { computed: true }),
  }),
  gcp_secret_manager_secret_uri: optional(
    matching(
      /^projects\/[^/]+(\/locations\/[^/]+)?\/secrets\/[^/]+\/versions\/\d+$/,
      "projects/PROJECT[/locations/LOCATION]/secrets/NAME/versions/NUMBER",
    ),
    "The Secret Manager version that holds it.",
  ),
});

const linux = block({
  sysctls: optional(mapOf(text), "Kernel parameters."),
  cgroup_mode: optional(prefixed("CGROUP_MODE", "V1", "V2"), "The cgroup version.", { unset: resetTo(null) }),
  transparent_hugepage_enabled: optional(
    prefixed("TRANSPARENT_HUGEPAGE_ENABLED", "ALWAYS", "MADVISE", "NEVER"),
    "When transparent huge pages are used.",
    { unset: resetTo(null) },
  ),
  transparent_hugepage_defrag: optional(
    prefixed("TRANSPARENT_HUGEPAGE_DEFRAG", "ALWAYS", "DEFER", "DEFER_WITH_MADVISE", "MADVISE", "NEVER"),
    "When memory is compacted to make them.",
  ),
  hugepages_config: optional(
    block({
      hugepage_size_2m: optional(integer(), "How many pages of 2 MB."),
      hugepage_size_1g: optional(integer(), "How many pages of 1 GB."),
    }),
    "Huge pages to set aside.",
    { api: "hugepages" },
  ),
  node_kernel_module_loading: optional(
    block({
      policy: optional(
        choice("POLICY_UNSPECIFIED", "ENFORCE_SIGNED_MODULES", "DO_NOT_ENFORCE_SIGNED_MODULES"),
        "Whether modules must be signed.",
      ),
    }),
    "Kernel modules.",
  ),
  swap_config: optional(
    block({
      enabled: optional(bool, "Whether nodes swap."),
      encryption_config: optional(block({ disabled: optional(bool, "Leave swap unencrypted.") }), "Its encryption."),
      boot_disk_profile: optional(swapSize, "Swap on the boot disk."),
      ephemeral_local_ssd_profile: optional(swapSize, "Swap on the local SSDs of the ephemeral storage."),
      dedicated_local_ssd_profile: optional(
        block({ disk_count: optional(int64(), "How many.") }),
        "Swap on local SSDs of its own.",
      ),
    }),
    "Swap space.",
  ),
  accurate_time_config: optional(
    block({ enable_ptp_kvm_time_sync: optional(bool, "Take the time from the host's clock.") }),
    "Timekeeping.",
  ),
  custom_node_init: optional(
    block({ init_script: optional(initScript, "A bash script, from Cloud Storage or from Secret Manager.") }),
    "What each node runs when it is set up.",
    MAY_BE_SET_ELSEWHERE,
  ),
});

const secret = { gcp_secret_manager_secret_uri: optional(text, "The Secret Manager version that holds it.") };

const mirror = blocks({
  host: required(text, "Its address."),
  capabilities: optional(
    listOf(orNewer(oneOf(...["UNSPECIFIED", "PULL", "RESOLVE", "PUSH"].map((name) => `HOST_CAPABILITY_${name}`)))),
    "What it may be used for.",
  ),
  override_path: optional(bool, "The address holds the API's root path."),
  dial_timeout: optional(seconds, "How long connecting may take."),
  header: optional(
    blocks({ key: required(text, "The name."), value: required(listOf(text, { ordered: true }), "The values.") }),
    "Headers to send.",
  ),
  ca: optional(blocks(secret), "Certificate authorities to trust."),
  client: optional(
    blocks({ cert: required(block(secret), "The certificate."), key: optional(block(secret), "Its private key.") }),
    "Client certificates to show.",
  ),
});

const containerd = block({
  private_registry_access_config: optional(
    block({
      enabled: required(bool, "Whether it is on."),
      certificate_authority_domain_config: optional(
        blocks({
          fqdns: required(listOf(text), "The registries' names."),
          gcp_secret_manager_certificate_config: required(
            block({ secret_uri: required(text, "The Secret Manager version that holds it.") }),
            "The authority's certificate.",
          ),
        }),
        "The authority to trust for some registries.",
      ),
    }),
    "Registries whose certificates come from a private authority.",
  ),
  writable_cgroups: optional(toggle, "Lets containers write to their cgroups."),
  registry_hosts: optional(
    blocks(
      { server: required(text, "The registry."), hosts: optional(mirror, "The hosts to try for it, in order.") },
      { key: ["server"] },
    ),
    "How to reach each registry.",
  ),
});

const cleared = { unset: resetTo({}) };

/** The nodes' operating system and container runtime. */
export const systemFields = {
  linux_node_config: optional(linux, "Linux settings.", cleared),
  windows_node_config: optional(
    block({
      osversion: optional(prefixed("OS_VERSION", "LTSC2019", "LTSC2022"), "The Windows Server release.", {
        api: "osVersion",
      }),
    }),
    "Windows settings.",
    cleared,
  ),
  containerd_config: optional(containerd, "Container runtime settings.", cleared),
};
