// A backend service reports the latest result, which may be from before the stop. So HEALTHY counts only after the
// member was seen to fail, or once its health check has had the time to notice.
import { asText, Failure, type Member, type Prober } from "../../../core/declare/index.ts";
import { addressOfLink, parseReference, relativePath } from "../../../google/kinds/link.ts";
import type { compute, Instance } from "../../../google/types.ts";
import type { Check, Probe } from "./readiness.ts";

interface Service {
  address: string;
  groups: string[];
  /** How long a dead member can still read as healthy. */
  lagMs: number;
}

/** What has been seen since one start of a member. */
interface Sighting {
  startedAt: number;
  first: number;
  hasFailed: boolean;
}

type Answer = Awaited<ReturnType<Prober["get"]>>;

export class BackendHealth implements Check {
  private readonly title: string;
  private service: Service | undefined;
  private readonly sightings = new Map<string, Sighting>();

  constructor(private readonly link: string) {
    this.title = `Backend service ${parseReference(link)?.name}`;
  }

  async verify(member: Member<Instance>, prober: Prober): Promise<void> {
    const service = await this.find(member, prober);
    if (service.groups.length === 0)
      throw new Failure("refused", `${this.title} has no backends, so no VM can be ready.`);
    const states = await this.statesIn(service, prober);
    if (member.outage || states.has(member.id)) return;
    throw new Failure("refused", `${this.title} does not list ${member.title}, so it could never be ready.`);
  }

  open(prober: Prober): Probe {
    let round: Promise<Map<string, string[]>> | undefined;
    return async ({ member, since }) => {
      const service = await this.find(member, prober);
      round ??= this.statesIn(service, prober);
      const bad = ((await round).get(member.id) ?? ["not listed"]).find((state) => state !== "HEALTHY");
      const [now, known, { startedAt }] = [Date.now(), this.sightings.get(member.id), member];
      const seen = known?.startedAt === startedAt ? known : { startedAt, first: now, hasFailed: false };
      this.sightings.set(member.id, seen);
      seen.hasFailed ||= bad !== undefined;
      if (bad) return { reason: `${this.title} reports it as ${bad}.` };
      // Our clock may be behind Google's, but we cannot have seen a start before it happened.
      const from = since === startedAt ? Math.min(since, seen.first) : since;
      if (seen.hasFailed || now - from >= service.lagMs) return undefined;
      return { reason: `${this.title} reports it as HEALTHY, which may be from before its start.`, isUnproven: true };
    };
  }

  private readable<T>(answer: Answer): T {
    if (answer.status === "found") return answer.body as T;
    throw new Failure("refused", `Cannot read rollout.ready_backend_service. ${answer.message}`);
  }

  private async find({ id }: Member<Instance>, prober: Prober): Promise<Service> {
    if (this.service) return this.service;
    const { project = parseReference(id)?.project, within, location, name } = parseReference(this.link) ?? {};
    const place = within === "regions" ? `regions/${location}` : "global";
    const address = addressOfLink(`projects/${project}/${place}/backendServices/${name}`);
    const { backends = [], healthChecks } = this.readable<compute.Schema$BackendService>(await prober.get(address));
    const lags = (healthChecks ?? []).map(async (link) => {
      const check = this.readable<compute.Schema$HealthCheck>(await prober.get(addressOfLink(link)));
      return ((check.checkIntervalSec ?? 5) * (check.unhealthyThreshold ?? 2) + (check.timeoutSec ?? 5)) * 1000;
    });
    const lagMs = Math.max(0, ...(await Promise.all(lags)));
    this.service = { address, groups: backends.map(({ group }) => asText(group)), lagMs };
    return this.service;
  }

  /** By VM, the state of each of its ports. */
  private async statesIn({ address, groups }: Service, prober: Prober): Promise<Map<string, string[]>> {
    const states = new Map<string, string[]>();
    for (const answer of await Promise.all(groups.map((group) => prober.query(`${address}/getHealth`, { group })))) {
      const { healthStatus = [] } = this.readable<compute.Schema$BackendServiceGroupHealth>(answer);
      for (const { instance, healthState } of healthStatus) {
        const id = relativePath(asText(instance));
        states.set(id, [...(states.get(id) ?? []), healthState ?? "UNKNOWN"]);
      }
    }
    return states;
  }
}
