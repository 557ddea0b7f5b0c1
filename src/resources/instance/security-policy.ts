// The API keeps an interface's security policy on its access configs, so the policy goes whenever one of them does.
import { asText, type CallEffects, equal, isEmpty, itemsOf, method } from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import { securityPolicyLink } from "../../parts/instance/network.ts";
import type { NicWork } from "./interface-patch.ts";
import { RANKS } from "./ranks.ts";

const ACCESS_CONFIGS = ["access_config", "ipv6_access_config"] as const;

const listsIn = ({ want }: NicWork) => ACCESS_CONFIGS.filter((list) => !isEmpty(want[list]));

function policyCall(work: NicWork) {
  const { address, want, after, path, later } = work;
  const policy = asText(want.security_policy);
  return vmCall(address, "setSecurityPolicy", {
    body: later(({ live }) => ({
      networkInterfaces: [asText(live.name)],
      securityPolicy: policy && securityPolicyLink.expand(policy, after),
    })),
    level: "live",
    // An IPv6 range may be added after a move, and the policy can only follow that.
    rank: equal(work.have.subnetwork, want.subnetwork) ? RANKS.afterPatch : RANKS.afterMove + 1,
    paths: [path("security_policy")],
    unknownAfter: listsIn(work).flatMap((list) =>
      itemsOf<unknown>(want[list]).map((_, index) => path(list, index, "security_policy")),
    ),
  });
}

/** Without an access config there is no policy left to remove. */
export const setSecurityPolicy = method("setSecurityPolicy", "live", (work: NicWork) =>
  listsIn(work).length > 0 ? [policyCall(work)] : [],
);

/** For a call that adds or removes an access config: what it does to the policy, and the call that puts that back. */
export function keepingPolicy(work: NicWork) {
  const { have, want, path } = work;
  const isKept = !isEmpty(have.security_policy) && equal(have.security_policy, want.security_policy);
  const hasPlace = listsIn(work).length > 0;
  const effects: Pick<CallEffects, "clears"> = isKept && hasPlace ? { clears: [path("security_policy")] } : {};
  return {
    effects,
    unknownAfter: isKept && !hasPlace ? [path("security_policy")] : [],
    calls: isKept && hasPlace ? [policyCall(work)] : [],
  };
}
