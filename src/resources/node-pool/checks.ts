import {
  asText,
  type Diagnostic,
  error,
  ifKnown,
  pathsIn,
  previewAt,
  type Site,
  warning,
} from "../../core/declare/index.ts";
import { lastSegment } from "../../google/place.ts";
import { clusterId } from "../../parts/node-pool/address.ts";
import { type ControlPlane, checkSkew, liveMasterVersion, newVersion } from "../../parts/node-pool/versions.ts";
import type { PoolResource } from "./fields.ts";
import { placeInCluster } from "./identity.ts";

const poolField = pathsIn<PoolResource>();

export function overruledPlace(pool: PoolResource): Diagnostic[] {
  const place = placeInCluster(asText(pool.cluster));
  return (["project", "location"] as const).flatMap((name) => {
    const [written, decided] = [lastSegment(asText(pool[name])), place[name]];
    // A project's number may stand for its id.
    if (!decided || !written || written === decided || [written, decided].some((one) => /^\d+$/.test(one))) return [];
    return warning(
      `${name} has no effect`,
      `It is "${written}", but cluster names "${decided}", and decides.`,
      poolField(name),
    );
  });
}

/** The cluster's own plan says whether its control plane is upgraded first. Without that plan, it still may be. */
export function checkAgainstControlPlane(site: Site<PoolResource>, prior: PoolResource | null): Diagnostic[] {
  const version = newVersion(site.owner.version, prior?.version);
  const id = version && site.owner.cluster && ifKnown(() => clusterId(site.owner));
  if (!id) return [];
  const planned = previewAt<ControlPlane>(site, id)?.contents;
  const place = { site, field: poolField("version") };
  if (planned) return checkSkew(version, planned, place, error);
  // The plan of a new pool needs no credentials.
  return prior ? checkSkew(version, { version: liveMasterVersion(site) }, place, warning) : [];
}
