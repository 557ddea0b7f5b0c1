import { Failure, failedAs } from "../../core/diagnostic.ts";
import type { Watch } from "../../core/run/ports.ts";
import type { Answer } from "../../core/scope.ts";
import { asList, asObject, type JsonObject } from "../../core/value.ts";
import { filtered } from "../address.ts";
import { unlessAborted } from "./abort.ts";
import { type ApiRequest, type Client, NoBeta } from "./client.ts";
import { describeReply, gapsIn, isAbout, isPayerRefused } from "./errors.ts";
import { Listing } from "./listing.ts";

const LISTABLE =
  /^(compute(?:@beta)?\/projects\/[^/]+\/(?:global|(?:zones|regions)\/[^/]+))\/(instances|disks|addresses|instanceGroupManagers|instanceTemplates)\/([^/?]+)$/;

const BY_IP = /^(compute\/projects\/[^/]+\/regions\/[^/]+\/addresses)\?filter=address\+%3D\+%22([\d.]+)%22$/;
const GROUP = /^(.+\/instanceGroupManagers)\/([^/?]+)$/;
/** The beta shows partner metadata only on request. */
const FULL_VIEW = /^compute@beta\/projects\/[^/]+\/(global|(zones|regions)\/[^/]+)\/(instances|instanceTemplates)\b/;
/** Lists that the API takes as a POST. */
const POSTED = /\/instanceGroupManagers\/[^/]+\/list(ManagedInstances|PerInstanceConfigs)(\?|$)/;
/** No write of ours changes these. */
const CATALOGUE = /\/(machineTypes|diskTypes|acceleratorTypes)\/[^/]+$/;

/** Reads. Until something is written, identical ones are made once, and many of one collection come from its list. */
export class Reads {
  private readonly cache = new Map<string, Promise<Answer>>();
  private readonly collections = new Map<string, { listing: Listing; reads: number }>();

  constructor(private readonly client: Client) {}

  async get(address: string, options: Watch & { fresh: boolean }): Promise<Answer> {
    const { signal, fresh, project } = options;
    if (POSTED.test(address)) return this.query(address, undefined, options);
    if (fresh) return this.fetch({ address, project }, signal);
    const listed = this.cache.has(address) ? undefined : await unlessAborted(this.listed(address, options), signal);
    if (listed) return { status: "found", body: listed };
    const shared = this.cache.get(address);
    if (shared) {
      return unlessAborted(shared, signal).catch((cause) => {
        // The time limit of the task that began the read is not ours.
        if (signal.aborted || !failedAs(cause, "timeout", "cancelled")) throw cause;
        return this.get(address, options);
      });
    }
    const answer = this.fetch({ address, project }, signal);
    this.cache.set(address, answer);
    const forget = () => this.cache.delete(address);
    answer.then((given) => "partial" in given && forget(), forget);
    return answer;
  }

  query(address: string, body: JsonObject | undefined, { signal, project }: Watch): Promise<Answer> {
    return this.fetch({ address, project, body, holdsMs: 0 }, signal, "POST");
  }

  invalidatedBy<T>(write: Promise<T>): Promise<T> {
    const forget = () => {
      for (const address of this.cache.keys()) if (!CATALOGUE.test(address)) this.cache.delete(address);
      this.collections.clear();
    };
    forget();
    return write.finally(forget);
  }

  private async listed(address: string, { signal, project }: Watch): Promise<JsonObject | undefined> {
    const fetch = (page: string) => this.fetch({ address: page, project, optional: true }, signal);
    const [, addresses, ip] = BY_IP.exec(address) ?? [];
    if (addresses && ip) {
      const all = this.collection(addresses);
      all.listing.expect(++all.reads, fetch);
      const items = await all.listing.withAddress(ip);
      return items && { items };
    }
    const [, place, kind, name] = LISTABLE.exec(address) ?? [];
    if (!name) return undefined;
    const own = this.collection(`${place}/${kind}`);
    own.listing.expect(++own.reads, fetch);
    // Every VM's boot disk is read next.
    if (kind === "instances") this.collection(`${place?.replace("@beta", "")}/disks`).listing.expect(own.reads, fetch);
    return own.listing.find(name);
  }

  private collection(address: string) {
    const collection = this.collections.get(address) ?? { listing: new Listing(address), reads: 0 };
    this.collections.set(address, collection);
    return collection;
  }

  private async fetch(
    request: Omit<ApiRequest, "verb">,
    signal: AbortSignal,
    verb = "GET",
  ): Promise<Answer & { partial?: true }> {
    const { address } = request;
    const query = FULL_VIEW.test(address) ? { view: "FULL" } : undefined;
    const reply = await this.client.list({ ...request, query, verb }, signal).catch((cause) => {
      if (cause instanceof NoBeta) return cause;
      throw cause;
    });
    if (reply instanceof NoBeta) return { status: "forbidden", message: reply.message, unserved: true };
    const gaps = gapsIn(reply);
    // Like a 403, it leaves open what there is.
    if (gaps) return { status: "forbidden", message: gaps, partial: true };
    if (reply.status === 200) return { status: "found", body: reply.body };
    const message = describeReply(reply);
    if (reply.status === 404) {
      if (isAbout(reply, address)) return { status: "missing", message };
      // Like a 403, it leaves open whether the object exists.
      const advice = `This answer is not about ${address} itself. Check the project, the location and the endpoint.`;
      return { status: "forbidden", message: `${message}\n${advice}`, unserved: true };
    }
    if (reply.status === 403 && isPayerRefused(reply)) return { status: "forbidden", message, barsWrites: true };
    if (reply.status === 403) return (await this.listedGroup(request, signal)) ?? { status: "forbidden", message };
    throw new Failure("refused", `${verb} ${address}: ${message}`);
  }

  /** hashicorp/google lists a pool's instance groups, so a role that was made for it may not get one. */
  private async listedGroup(request: Omit<ApiRequest, "verb">, signal: AbortSignal): Promise<Answer | undefined> {
    const [, groups, name] = GROUP.exec(request.address) ?? [];
    if (!groups || !name) return undefined;
    const answer = await this.fetch({ ...request, address: filtered(groups, "name", name) }, signal);
    if (answer.status !== "found") return undefined;
    const group = asList(answer.body.items)
      .map((item) => asObject(item))
      .find((item) => item.name === name);
    if (group) return { status: "found", body: group };
    return answer.body.nextPageToken ? undefined : { status: "missing", message: `${groups} does not list ${name}.` };
  }
}
