import { invalid } from "../errors.ts";
import { checkDistinct } from "./checks.ts";
import { type Action, action } from "./collection.ts";
import { linkTo, pathOf } from "./paths.ts";
import { checkSameRegion, lookUp, resolve, type Subject } from "./references.ts";
import { ResourcePolicies } from "./shapes.ts";

const FIELD = "resource.resourcePolicies";

export function policyLinks(subject: Subject, links: string[] = [], limit = Number.POSITIVE_INFINITY): string[] {
  if (links.length > limit) throw invalid(FIELD, links, `At most ${limit} resource policy may be attached.`);
  const paths = links.map((link) => lookUp(subject, FIELD, link, "resourcePolicies")[0]);
  for (const path of paths) checkSameRegion(subject, FIELD, path);
  checkDistinct(FIELD, paths);
  return paths.map(linkTo);
}

export function policyActions<T extends { resourcePolicies?: string[] }>(limit?: number): Record<string, Action<T>> {
  return {
    addResourcePolicies: action(ResourcePolicies, {
      apply(object, { resourcePolicies = [] }, subject) {
        if (resourcePolicies.length > 1)
          throw invalid(FIELD, resourcePolicies, "Only one policy can be added at a time.");
        object.resourcePolicies = policyLinks(
          subject,
          [...(object.resourcePolicies ?? []), ...resourcePolicies],
          limit,
        );
      },
    }),
    removeResourcePolicies: action(ResourcePolicies, {
      apply(object, { resourcePolicies = [] }, subject) {
        for (const link of resourcePolicies) {
          const path = resolve(subject, FIELD, link, "resourcePolicies");
          const attached = object.resourcePolicies ?? [];
          object.resourcePolicies = attached.filter((other) => pathOf(other) !== path);
          if (object.resourcePolicies.length === attached.length)
            throw invalid(FIELD, link, "The policy is not attached.");
        }
      },
    }),
  };
}
