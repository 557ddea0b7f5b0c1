// hashicorp/google gave VMs an identity in 7.42. Terraform marks every object with the identity version that its
// provider declares, even if the provider gives it no identity, and refuses an object whose mark is above that version.
// So declaring it locks the older releases out, and not declaring it locks out the state of the newer ones.
// The CLI asks before it shows any state or provider block. Only what every machine shares may decide, or one of them
// would write state, or a saved plan, that the next cannot read.
import { InputError } from "../core/diagnostic.ts";
import { asList, at, type Json, textAt } from "../core/value.ts";
import { localResources, lockedProviders } from "./folder.ts";
import type { Identified } from "./identity.ts";
import { INCUMBENT_SOURCE } from "./source.ts";

const SWITCH = "STEADY_VM_IDENTITY";

export function declaresIdentity(
  { type, identityVersion, identitySince }: Identified,
  env: NodeJS.ProcessEnv,
): boolean {
  if (identityVersion === undefined || identitySince === undefined) return identityVersion !== undefined;
  const chosen = env[SWITCH];
  if (chosen === "true" || chosen === "false") return chosen === "true";
  if (chosen) throw new InputError(`Invalid value for ${SWITCH}`, 'It must be "true" or "false".');

  const pinned = lockedProviders().filter(({ source }) => INCUMBENT_SOURCE.test(source));
  const newer = pinned.filter(({ version }) => version.localeCompare(identitySince, "en", { numeric: true }) >= 0);
  if (newer.length > 0 && newer.length === pinned.length) return true;
  const stored = localResources(env);
  if (!stored) return pinned.length === 0;
  // Beside an older release, what a newer one holds is no reason to mark the objects that Steady holds.
  const isTheirs = (resource: Json) => newer.some(({ source }) => textAt(resource, "provider").includes(`"${source}"`));
  return stored.some((resource) => at(resource, "type") === type && isMarked(resource) && !isTheirs(resource));
}

const isMarked = (resource: Json): boolean =>
  asList(at(resource, "instances")).some((instance) => at(instance, "identity_schema_version"));
