import { Failure, failedAs } from "../../core/diagnostic.ts";
import type { Watch } from "../../core/run/ports.ts";
import type { Answer } from "../../core/scope.ts";
import { asList, asObject, type JsonObject } from "../../core/value.ts";
import { filtered } from "../address.ts";
import { unlessAborted } from "./abort.ts";
import { Bulk } from "./bulk.ts";
import { type ApiRequest, type Client, NoBeta } from "./client.ts";
import { ClusterLists } from "./cluster-lists.ts";
import { describeReply, gapsIn, isAbout, isPayerRefused, type Reply } from "./errors.ts";

const IN_CLUSTER = /^container(?:@beta)?(\/projects\/[^/]+\/locations\/[^/]+)\/clusters(\/|$)/;
const OPERATIONS = /^container(\/projects\/[^/]+\/locations\/[^/]+)\/operations$/;
const GROUP = /^(.+\/instanceGroupManagers)\/([^/?]+)$/;
/** The beta shows partner metadata only on request. */
const FULL_VIEW = /^compute@beta\/projects\/[^/]+\/(global|(zones|regions)\/[^/]+)\/(instances|instanceTemplates)\b/;
/** Lists that the API takes as a POST. */
const POSTED = /\/instanceGroupManagers\/[^/]+\/list(ManagedInstances|PerInstanceConfigs)(\?|$)/;
/** No write of ours changes these. */
const CATALOGUE = /\/(machineTypes|diskTypes|acceleratorTypes)\/[^/]+$/;

/** `partial` marks a list with gaps. */
type Read = (Answer & { partial?: never }) | { status: "forbidden"; message: string; partial: true };

/** Reads. Until something is written, identical ones are made once, and many come from one reply. */
export class Reads {
  private readonly cache = new Map<string, Promise<Read>>();
  private readonly arrived = new WeakMap<Promise<Read>, Read>();
  private bulk = this.newBulk();
  private clusterLists = new ClusterLists();

  constructor(private readonly client: Client) {}

  async get(address: string, options: Watch & { fresh: boolean }): Promise<Read> {
    const { signal, fresh, project } = options;
    if (POSTED.test(address)) return this.query(address, undefined, options);
    if (fresh) return this.fetch({ address, project }, signal, { fresh });
    const fetchMany = (many: string) => this.fetch({ address: many, project, optional: true }, signal);
    const [, location] = OPERATIONS.exec(address) ?? [];
    if (location) await unlessAborted(this.clusterLists.load(location, fetchMany), signal);
    const listed = this.cache.has(address)
      ? undefined
      : await unlessAborted(this.bulk.find(address, fetchMany), signal);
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
    answer.then((given) => (given.partial ? forget() : this.arrived.set(answer, given)), forget);
    return answer;
  }

  cached(address: string): Answer | undefined {
    const shared = this.cache.get(address);
    if (shared) return this.arrived.get(shared);
    const listed = this.bulk.listed(address);
    return listed && { status: "found", body: listed };
  }

  query(address: string, body: JsonObject | undefined, { signal, project }: Watch): Promise<Answer> {
    return this.fetch({ address, project, body, holdsMs: 0 }, signal, { verb: "POST" });
  }

  invalidatedBy<T>(write: Promise<T>): Promise<T> {
    const forget = () => {
      for (const address of this.cache.keys()) if (!CATALOGUE.test(address)) this.cache.delete(address);
      this.bulk = this.newBulk();
      this.clusterLists = new ClusterLists();
    };
    forget();
    return write.finally(forget);
  }

  private newBulk(): Bulk {
    return new Bulk((address) => this.cache.get(address));
  }

  private async fetch(
    request: Omit<ApiRequest, "verb">,
    signal: AbortSignal,
    { verb = "GET", fresh = false } = {},
  ): Promise<Read> {
    const { address } = request;
    const query = FULL_VIEW.test(address) ? { view: "FULL" } : undefined;
    const reply = await this.client.list({ ...request, query, verb }, signal).catch((cause) => {
      if (cause instanceof NoBeta) return cause;
      throw cause;
    });
    this.outdateOperations(address, fresh || reply instanceof NoBeta ? undefined : reply);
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

  /** Operations explain what a cluster or a pool shows, so a list of them must not be older than the first reply to show it. */
  private outdateOperations(address: string, reply: Reply | undefined): void {
    const [, location] = IN_CLUSTER.exec(address) ?? [];
    if (!location || (reply && this.clusterLists.hasShown(address, reply))) return;
    if (this.cache.delete(`container${location}/operations`)) this.clusterLists.noteOutdated(address);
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
