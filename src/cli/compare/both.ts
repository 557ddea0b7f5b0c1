// Plans one state with the folder's own providers, and then with Steady in their place.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../core/diagnostic.ts";
import { asList, at, type Json, textAt } from "../../core/value.ts";
import { DENIALS_VARIABLE } from "../../provider/denials.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { majorOf, OLDEST_MAJOR } from "../../provider/incumbent/releases.ts";
import { TARGET_FILE } from "../../terraform/dropin/files.ts";
import { INCUMBENT_SOURCE } from "../../terraform/source.ts";
import type { Copy } from "../copy/copy.ts";
import { notInitialised, type Package, type Project, packageIn } from "../copy/project.ts";
import { credentialTrouble, troubleIn } from "../copy/trouble.ts";
import { installDropIn } from "../install-drop-in.ts";
import { PLATFORM } from "../programs/catalogue.ts";
import type { Progress } from "../progress.ts";
import { hiding } from "./hiding.ts";
import { errorsOf, type Planned, plan } from "./plan.ts";

export interface Plans {
  incumbent: Planned;
  steady: Planned;
  /** The releases of hashicorp/google and hashicorp/google-beta that planned. */
  providers: Package[];
  /** The permission of each request of Steady's that Google refused. */
  denied: string[];
  /** What precedes each absolute path in the copy. */
  copyRoot: string;
}

const isIncumbents = (change: Json) => INCUMBENT_SOURCE.test(textAt(change, "provider_name"));
const shortName = ({ source }: Package) => source.slice(source.indexOf("/") + 1);

/** The installed releases of the incumbent. Refuses, before anything is copied, a folder that cannot be compared. */
export function incumbentsOf({ providers, dataDir, engine }: Project): Package[] {
  const locked = providers.filter(({ source }) => INCUMBENT_SOURCE.test(source));
  if (locked.length === 0) {
    throw new InputError("This folder does not use hashicorp/google", "Run the command in one that does.");
  }
  for (const provider of locked) {
    const [folder, label] = [packageIn(dataDir, provider), `${shortName(provider)} ${provider.version}`];
    if (!existsSync(folder)) throw notInitialised(engine, `${label} is not installed.`);
    if (existsSync(join(folder, TARGET_FILE))) {
      throw new InputError("This folder uses Steady already", "Compare in a checkout that has the real provider.");
    }
    if (majorOf(provider.version) < OLDEST_MAJOR) {
      throw new InputError(
        `This folder uses ${label}`,
        `Steady stands in for ${OLDEST_MAJOR}.0 or later. Upgrade it in a second checkout, and compare there.`,
      );
    }
  }
  return locked;
}

export async function planBoth(copy: Copy, providers: Package[], args: string[], progress: Progress): Promise<Plans> {
  const { project, scratch } = copy;
  progress.begin("Reading the state");
  const state = await copy.pullState();
  await copy.detach(state);
  const stored = asList(at(JSON.parse(state.trim() || "{}") as Json, "resources"));
  const total = stored.flatMap((one) => (at(one, "mode") === "managed" ? asList(at(one, "instances")) : [])).length;

  // Before the plans, which may take long, in case it fails.
  progress.begin("Preparing Steady");
  const upstream = providers.map((provider) => packageIn(project.dataDir, provider));
  const mirror = (await installDropIn({ dir: join(scratch, "mirror"), upstream })).dir;

  progress.begin("Planning with hashicorp/google");
  const incumbent = await plan(copy, { name: "incumbent.tfplan", args, progress, total });
  requireComparable(incumbent, project.engine);

  progress.begin("Planning with Steady");
  for (const provider of providers) {
    const place = [shortName(provider), provider.version, `${PLATFORM.os}_${PLATFORM.arch}`];
    copy.swap(provider, join(mirror, "registry.terraform.io", ...place));
  }
  const denials = join(scratch, "denials");
  const steady = await plan(copy, {
    name: "steady.tfplan",
    args,
    env: { [DENIALS_VARIABLE]: denials },
    progress,
    total,
  });
  requireSteady(steady);
  const denied = existsSync(denials) ? readFileSync(denials, "utf8").split("\n").filter(Boolean) : [];
  return { incumbent, steady, providers, denied, copyRoot: copy.root };
}

/** A plan that fails in part is still worth comparing: a phantom replacement may be what trips prevent_destroy. */
function requireComparable(planned: Planned, engine: string): void {
  const said = errorsOf(planned)
    .map(({ summary, detail }) => `${summary}. ${detail}`)
    .join("\n");
  const gotSomewhere = asList(planned.json.resource_changes).some(isIncumbents);
  if (!said || (gotSomewhere && !credentialTrouble(said))) return;
  throw troubleIn(hiding([planned.json])(said), "plan with hashicorp/google", engine);
}

/** Else two plans of the incumbent would be reported as agreement. Steady adds an argument to each type of its own. */
function requireSteady({ json }: Planned): void {
  const bypassed = asList(json.resource_changes).some((entry) => {
    const isOurs = isIncumbents(entry) && declarationOf(textAt(entry, "type"));
    const values = at(entry, "change", "after") ?? at(entry, "change", "before");
    return isOurs && at(entry, "mode") === "managed" && values && at(values, "max_disruption") === undefined;
  });
  if (!bypassed) return;
  throw new InputError(
    "The engine did not use Steady for the second plan",
    "Take hashicorp/google out of dev_overrides in your CLI config, and out of TF_REATTACH_PROVIDERS.",
  );
}
