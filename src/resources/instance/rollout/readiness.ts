// The checks that a rollout's settings ask for. A member is ready if it passes them all.
import type { Checks, Examinee, Group, Member, Prober, Problem } from "../../../core/declare/index.ts";
import { asText, itemsOf, parseDuration } from "../../../core/declare/index.ts";
import type { Instance } from "../../../google/types.ts";
import type { RolloutSettings } from "../../../parts/common/safeguards.ts";
import { BackendHealth } from "./backend-health.ts";
import { Command } from "./command.ts";
import { GuestAttribute } from "./guest-attribute.ts";

const LONGEST_CHECK_MS = 60_000;
const CHECKS_AT_ONCE = 8;

/** Asks about one member. */
export type Probe = (examinee: Examinee<Instance>) => Promise<Problem | undefined>;

export interface Check {
  verify(member: Member<Instance>, prober: Prober): Promise<void>;
  /** A probe for one round, whose members may share an answer. */
  open(prober: Prober): Probe;
}

export class ReadinessChecks implements Checks<Instance> {
  readonly drain: Checks<Instance>["drain"];
  private readonly checks: Check[];
  private readonly drainer: Command | undefined;

  constructor({ settings, readyTimeout }: Group) {
    const given = settings as RolloutSettings;
    const limitMs = parseDuration(readyTimeout) ?? 0;
    const commandOf = (name: "ready_command" | "drain_command", ms: number) => {
      const words = itemsOf(given[name]).map(asText).filter(Boolean);
      return words.length > 0 ? new Command(name, words, ms) : undefined;
    };
    const [service, attribute] = [asText(given.ready_backend_service), asText(given.ready_guest_attribute)];
    this.checks = [
      service ? new BackendHealth(service) : undefined,
      attribute ? new GuestAttribute(attribute) : undefined,
      commandOf("ready_command", Math.min(limitMs, LONGEST_CHECK_MS)),
    ].filter((check) => check !== undefined);
    const drainer = commandOf("drain_command", limitMs);
    this.drainer = drainer;
    this.drain = drainer && ((member, prober) => drainer.run(member, prober));
  }

  async verify(member: Member<Instance>, prober: Prober): Promise<void> {
    for (const check of [...this.checks, this.drainer]) await check?.verify(member, prober);
  }

  async problemsOf(examinees: readonly Examinee<Instance>[], prober: Prober): Promise<(Problem | undefined)[]> {
    const probes = this.checks.map((check) => check.open(prober));
    const problems = new Array<Problem | undefined>(examinees.length);
    const waiting = examinees.entries();
    const examine = async () => {
      for (const [index, examinee] of waiting) {
        for (const probe of probes) {
          const known = problems[index];
          if (!known || known.isUnproven) problems[index] = (await probe(examinee)) ?? known;
        }
      }
    };
    await Promise.all(Array.from({ length: CHECKS_AT_ONCE }, examine));
    return problems;
  }
}
