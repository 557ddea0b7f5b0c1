import type { Answer } from "../../core/scope.ts";
import { asList, asObject, type JsonObject, textAt } from "../../core/value.ts";
import { type Demand, Listing } from "./listing.ts";

const LISTABLE =
  /^(compute(?:@beta)?\/projects\/[^/]+\/(?:global|(?:zones|regions)\/[^/]+))\/(instances|disks|addresses|instanceGroupManagers|instanceTemplates)\/([^/?]+)$/;
const BY_IP = /^(compute\/projects\/[^/]+\/regions\/[^/]+)\/addresses\?filter=address\+%3D\+%22([\d.]+)%22$/;
const POOL = /^(container(?:@beta)?\/projects\/[^/]+\/locations\/[^/]+\/clusters\/[^/]+)\/nodePools\/([^/?]+)$/;

type Fetch = (address: string) => Promise<Answer>;

/** Takes objects from replies that hold many: a collection's list, or a pool's cluster. */
export class Bulk {
  private readonly listings = new Map<string, Listing>();
  /** By project and kind. */
  private readonly demands = new Map<string, Demand>();
  private readonly clusters = new Map<string, { firstPool: string; answer?: Promise<Answer> }>();

  /** `known` gives the answer to a read that has been made anyway. */
  constructor(private readonly known: (address: string) => Promise<Answer> | undefined) {}

  /** Undefined if the object is to be read by itself, which alone can tell that it is gone. */
  async find(address: string, fetch: Fetch): Promise<JsonObject | undefined> {
    const [, cluster, pool] = POOL.exec(address) ?? [];
    if (cluster && pool) return this.poolOf(cluster, pool, fetch);
    const [, region, ip] = BY_IP.exec(address) ?? [];
    if (region && ip) {
      const addresses = this.listing(region, "addresses");
      addresses.expect(addresses.want(ip), fetch);
      const items = await addresses.withAddress(ip);
      return items && { items };
    }
    const [, place, kind, name] = LISTABLE.exec(address) ?? [];
    if (!place || !kind || !name) return undefined;
    const listing = this.listing(place, kind);
    const reads = listing.want(name);
    listing.expect(reads, fetch);
    // Every VM's boot disk is read next.
    if (kind === "instances") this.listing(place.replace("@beta", ""), "disks").expect(reads, fetch);
    return listing.find(name);
  }

  /** The object, if it has been wanted before and a list has shown it. */
  listed(address: string): JsonObject | undefined {
    const [, place, kind, name = ""] = LISTABLE.exec(address) ?? [];
    return this.listings.get(`${place}/${kind}`)?.shown(name);
  }

  /**
   * A cluster's reply needs the same permission as a pool's, and a second pool pays for it. Its pools differ from their
   * own replies only by `podIpv4RangeUtilization`, which no field reads.
   */
  private async poolOf(cluster: string, name: string, fetch: Fetch): Promise<JsonObject | undefined> {
    const held = this.clusters.get(cluster) ?? { firstPool: name };
    this.clusters.set(cluster, held);
    held.answer ??= this.known(cluster) ?? (name === held.firstPool ? undefined : fetch(cluster));
    // The pool's own read reports any real trouble.
    const answer = await held.answer?.catch(() => undefined);
    if (answer?.status !== "found") return undefined;
    const pool = asList(answer.body.nodePools).find((one) => textAt(one, "name") === name);
    return pool ? asObject(pool) : undefined;
  }

  private listing(place: string, kind: string): Listing {
    const address = `${place}/${kind}`;
    const held = this.listings.get(address);
    if (held) return held;
    const [, , project] = place.split("/");
    const demand = this.demands.get(`${project}/${kind}`) ?? { reads: 0, pages: 0 };
    this.demands.set(`${project}/${kind}`, demand);
    const listing = new Listing(address, demand);
    this.listings.set(address, listing);
    return listing;
  }
}
