import { invalid, staleFingerprint } from "../../errors.ts";
import { merged } from "../../merge-patch.ts";
import { message, text } from "../../shape.ts";
import { type Action, action } from "../collection.ts";
import { type Instance, PartnerMetadata } from "../shapes.ts";

const FIELD = "resource.partnerMetadata";
const MOST_BYTES = 2 * 2 ** 20;

export function canonicalPartnerMetadata(namespaces: Instance["partnerMetadata"] = {}): Instance["partnerMetadata"] {
  const entries = Object.entries(namespaces).filter(([, value]) => value !== null);
  for (const [name] of entries) {
    if (name === "metadata.compute.googleapis.com") throw invalid(FIELD, name, "The namespace is reserved.");
  }
  const bytes = Buffer.byteLength(JSON.stringify(namespaces));
  if (bytes >= MOST_BYTES) throw invalid(FIELD, bytes, "Must hold less than 2 MB.");
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

// gcloud removes a namespace, or an entry at any depth, by sending null for it.
export const patchPartnerMetadata: Action<Instance> = action(
  message({ fingerprint: text, partnerMetadata: PartnerMetadata }),
  {
    apply(instance, { fingerprint, partnerMetadata = {} }) {
      if (fingerprint && fingerprint !== instance.fingerprint) throw staleFingerprint("instance");
      const namespaces = merged(instance.partnerMetadata, partnerMetadata) as Instance["partnerMetadata"];
      instance.partnerMetadata = canonicalPartnerMetadata(namespaces);
    },
  },
);
