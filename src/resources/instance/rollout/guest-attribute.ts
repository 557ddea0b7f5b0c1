// An attribute outlives a restart, so only a time in it can tell any machine whether this boot wrote it.
import { asText, Failure, type Member, type Prober } from "../../../core/declare/index.ts";
import { withQuery } from "../../../google/address.ts";
import { addressOfLink } from "../../../google/kinds/link.ts";
import type { Instance } from "../../../google/types.ts";
import type { Check, Probe } from "./readiness.ts";

/** Google allows ten queries a minute for each VM. */
const POLL_MS = 6_500;
const SHOWN_LENGTH = 120;
const FORM = "The guest must write the time at which it became ready, in RFC 3339 or in Unix seconds.";

/** The last ms that the text can stand for. */
function timeIn(value: string): number {
  if (/^\d{9,11}$/.test(value)) return Number(value) * 1000 + 999;
  const [, fraction] = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(?:Z|[+-]\d\d:?\d\d)$/i.exec(value) ?? [null, null];
  return fraction === null ? Number.NaN : Date.parse(value.replace(",", ".")) + (fraction ? 0 : 999);
}

export class GuestAttribute implements Check {
  private readonly title: string;
  private readonly reads = new Map<string, { at: number; value: Promise<string | undefined> }>();

  constructor(private readonly path: string) {
    this.title = `The guest attribute ${path}`;
  }

  async verify(member: Member<Instance>, prober: Prober): Promise<void> {
    const value = member.outage ? undefined : await this.read(member, prober);
    if (value && Number.isNaN(timeIn(value))) throw new Failure("refused", this.notTime(value));
  }

  open(prober: Prober): Probe {
    return async ({ member }) => {
      const value = await this.read(member, prober);
      if (!value)
        return { reason: `${this.title} is not set. The VM needs the metadata enable-guest-attributes = "TRUE".` };
      if (Number.isNaN(timeIn(value))) return { reason: this.notTime(value) };
      if (timeIn(value) >= member.startedAt) return undefined;
      return { reason: `${this.title} is ${value}, from before the VM's start at ${member.live.lastStartTimestamp}.` };
    };
  }

  private notTime(value: string): string {
    return `${this.title} is ${JSON.stringify(value.slice(0, SHOWN_LENGTH))}. ${FORM}`;
  }

  private read({ id }: Member<Instance>, prober: Prober): Promise<string | undefined> {
    const last = this.reads.get(id);
    if (last && Date.now() - last.at < prober.pollIntervalMs(POLL_MS)) return last.value;
    const address = withQuery(`${addressOfLink(id)}/getGuestAttributes`, { variableKey: this.path });
    const value = prober.get(address).then((answer) => {
      if (answer.status === "found") return asText(answer.body.variableValue).trim();
      // A 404 names the attribute, and not the address that was asked for.
      if (answer.status === "missing" || answer.unserved) return undefined;
      throw new Failure("refused", `Cannot read rollout.ready_guest_attribute of ${id}. ${answer.message}`);
    });
    this.reads.set(id, { at: Date.now(), value });
    return value;
  }
}
