import {
  block,
  bool,
  defaultTo,
  implying,
  oneOf,
  optional,
  output,
  resetTo,
  setOf,
  text,
} from "../../core/declare/index.ts";
import { nameKind } from "../../google/place.ts";

/** What decides which packets reach a VM. */
export const trafficFields = {
  can_ip_forward: optional(bool, "Let it send and receive packets for other addresses.", { unset: defaultTo(false) }),
  tags: optional(setOf(nameKind), "Network tags, which firewall rules match.", { api: "tags.items" }),
  tags_fingerprint: output(text, "The fingerprint of the tags.", { api: "tags.fingerprint" }),
};

export const workloadIdentityField = optional(
  block({
    identity: optional(text, "The workload's SPIFFE id."),
    identity_certificate_enabled: optional(bool, "Issue it certificates for that identity."),
  }),
  "Its managed workload identity.",
  { unset: resetTo(null, { computed: false }) },
);

export const keyRevocationField = optional(
  implying(oneOf("STOP", "NONE"), "NONE"),
  "What to do when its KMS key is revoked.",
);
