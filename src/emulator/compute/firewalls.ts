/** Firewall rules. They are checked and kept. No traffic flows for them to act on. */
import { isIP } from "node:net";
import { invalid } from "../errors.ts";
import { flag, type Infer, int32, listOf, message, oneOf, text } from "../shape.ts";
import { checkName } from "./checks.ts";
import { type Collection, rewrites } from "./collection.ts";
import { linkTo } from "./paths.ts";
import { lookUp, type Subject } from "./references.ts";
import { identityFields, params } from "./shapes.ts";

const texts = listOf(text);
const rules = listOf(message({ IPProtocol: text, ports: texts }));
const Firewall = message({
  ...identityFields,
  params,
  allowed: rules,
  denied: rules,
  destinationRanges: texts,
  direction: oneOf("EGRESS", "INGRESS"),
  disabled: flag,
  enableLogging: flag,
  logConfig: message({ enable: flag, metadata: oneOf("EXCLUDE_ALL_METADATA", "INCLUDE_ALL_METADATA") }),
  network: text,
  priority: int32,
  sourceRanges: texts,
  sourceServiceAccounts: texts,
  sourceTags: texts,
  targetServiceAccounts: texts,
  targetTags: texts,
});
type Firewall = Infer<typeof Firewall>;

function checkRules({ allowed = [], denied = [] }: Firewall): void {
  if (allowed.length > 0 === denied.length > 0)
    throw invalid("resource.allowed", "", "Exactly one of allowed and denied must be given.");
  for (const { IPProtocol = "", ports = [] } of [...allowed, ...denied]) {
    if (!/^(tcp|udp|icmp|esp|ah|ipip|sctp|all|\d{1,3})$/i.test(IPProtocol))
      throw invalid("resource.allowed.IPProtocol", IPProtocol, "Must be a protocol's name or number.");
    if (ports.length > 0 && !/^(tcp|udp|sctp|6|17|132)$/i.test(IPProtocol))
      throw invalid("resource.allowed.ports", ports, "Only TCP, UDP and SCTP have ports.");
    for (const port of ports) {
      const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(port) ?? [];
      if (!(Number(from) <= Number(to) && Number(to) <= 65_535))
        throw invalid("resource.allowed.ports", port, "Must be a port or a range of ports.");
    }
  }
}

function checkEnds(rule: Firewall): void {
  const { sourceTags = [], targetTags = [], sourceRanges = [], destinationRanges = [] } = rule;
  const tags = [...sourceTags, ...targetTags].map((tag) => checkName("resource.targetTags", tag));
  if (tags.length > 0 && (rule.sourceServiceAccounts?.length || rule.targetServiceAccounts?.length))
    throw invalid("resource.targetTags", tags, "Tags and service accounts cannot be used in one rule.");
  if (rule.direction === "EGRESS" && (sourceTags.length > 0 || rule.sourceServiceAccounts?.length))
    throw invalid("resource.direction", "EGRESS", "An egress rule has no source tags or accounts.");
  const stray = [...sourceRanges, ...destinationRanges].find((range) => !isIP(range.replace(/\/\d{1,3}$/, "")));
  if (stray !== undefined) throw invalid("resource.sourceRanges", stray, "Must be a CIDR address range.");
}

function storedRule(request: Firewall, subject: Subject, before?: Firewall): Firewall {
  const rule = { description: "", direction: "INGRESS" as const, disabled: false, priority: 1000, ...request };
  checkRules(rule);
  checkEnds(rule);
  if (rule.priority < 0 || rule.priority > 65_535)
    throw invalid("resource.priority", rule.priority, "Must be from 0 to 65535.");
  if (before && before.direction !== rule.direction)
    throw invalid("resource.direction", rule.direction, "The field cannot be changed.");
  const [network] = lookUp(subject, "resource.network", rule.network || "global/networks/default", "networks");
  // The beta's older flag counts where it is what changed.
  const isFlagged = rule.enableLogging !== undefined && rule.enableLogging !== before?.enableLogging;
  const enable = (isFlagged ? rule.enableLogging : rule.logConfig?.enable) ?? false;
  const ends =
    rule.direction === "EGRESS"
      ? [rule.destinationRanges]
      : [rule.sourceRanges, rule.sourceTags, rule.sourceServiceAccounts];
  return {
    ...rule,
    ...(!ends.some((list) => list?.length) && {
      [rule.direction === "EGRESS" ? "destinationRanges" : "sourceRanges"]: ["0.0.0.0/0"],
    }),
    network: linkTo(network),
    enableLogging: enable,
    logConfig: { enable, metadata: enable ? (rule.logConfig?.metadata ?? "INCLUDE_ALL_METADATA") : undefined },
  };
}

export const firewalls: Collection<Firewall> = {
  name: "firewalls",
  kind: "firewall",
  apis: { global: "firewalls" },
  shape: Firewall,
  create: storedRule,
  sample: (fields) => ({ ...(!fields.denied && { allowed: [{ IPProtocol: "tcp" }] }), ...fields }),
  actions: rewrites(Firewall, storedRule),
};
