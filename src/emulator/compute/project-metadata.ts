import { staleFingerprint } from "../errors.ts";
import type { Method } from "../router.ts";
import { parentOf } from "../world.ts";
import { canonicalMetadata } from "./instances/settings.ts";
import { type Cloud, requestIdFormat, startOperation } from "./operations.ts";
import { projectMetadata } from "./projects.ts";
import { PROJECT, scopeIn } from "./routes.ts";
import { Metadata } from "./shapes.ts";
import { update } from "./store.ts";

export const setCommonInstanceMetadata = (cloud: Cloud): Method => ({
  id: "compute.projects.setCommonInstanceMetadata",
  verb: "POST",
  path: `${PROJECT}/setCommonInstanceMetadata`,
  query: { requestId: requestIdFormat },
  mutating: true,
  serve(request) {
    const { world } = cloud;
    const body = Metadata(request.body ?? {}, "resource") ?? {};
    const scope = scopeIn(world, request.params);
    const path = parentOf(scope);
    const finish = () =>
      update<{ commonInstanceMetadata?: Metadata }>(world, path, (project) => {
        if (body.fingerprint && body.fingerprint !== project.commonInstanceMetadata?.fingerprint)
          throw staleFingerprint("metadata");
        project.commonInstanceMetadata = projectMetadata(canonicalMetadata(body).items);
      });
    return startOperation(
      cloud,
      request,
      { world, path, query: request.query, warnings: [] },
      { type: "setMetadata", scope, finish },
    );
  },
});
