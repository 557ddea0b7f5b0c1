import { ALLOW_VARIABLE, parseAllowances } from "../core/cost/allow.ts";
import { isUnset } from "../core/declare/field.ts";
import { type Diagnostic, InputError, warning } from "../core/diagnostic.ts";
import { Activity } from "../core/relations/activity.ts";
import { Notes } from "../core/relations/notes.ts";
import { Ledger } from "../core/rollout/ledger.ts";
import type { Connection } from "../core/run/ports.ts";
import { validate } from "../core/validate.ts";
import { type Attributes, asText, filterKeys, isEmpty, isObject, isUnknown } from "../core/value.ts";
import { GoogleCloud } from "../google/api/cloud.ts";
import { lastSegment, regionOfLocation } from "../google/place.ts";
import { openBoard, openTurnLog } from "./board.ts";
import { type ClientContext, openClient } from "./client.ts";
import { openCommands } from "./commands.ts";
import { openJournal } from "./journal.ts";
import { defaultSettings, provider, withVariables } from "./settings.ts";
import { unusedSettings } from "./unused.ts";

export interface ConnectOptions extends ClientContext {
  /** The engine's workspace or stack. */
  workspace: string;
  /** Another provider gets the same block, so a setting that has no effect on Steady earns no warning. */
  sharedConfig?: boolean;
  /** Where the provider processes of one run share their notes. */
  runsFolder?: string;
  /** Whether the config may make the engine replace an object whose own plan shows no reason to. */
  hasTriggers?: () => boolean;
  /** Whether the engine is sure to delete an object of this type before it creates the replacement. */
  deletesFirst?: (type: string) => boolean;
}

/** Makes no request: credentials are first used when one is needed. */
export function connect(config: Attributes, options: ConnectOptions): Connection & { diagnostics: Diagnostic[] } {
  const [problem] = validate(provider, config);
  if (problem) throw new InputError(problem.summary, problem.detail, problem.path);
  const given = withVariables(config, options.env);
  return {
    cloud: new GoogleCloud(openClient(config, options)),
    journal: openJournal(options.env, options.workspace),
    notes: new Notes(
      options.runsFolder ? openBoard(options.runsFolder) : undefined,
      options.hasTriggers,
      options.deletesFirst,
    ),
    activity: new Activity(),
    ledger: new Ledger(options.runsFolder ? openTurnLog(options.runsFolder) : undefined),
    commands: openCommands(options.env),
    defaults: { ...defaultsOf(given), allowed_by_variable: parseAllowances(options.env[ALLOW_VARIABLE] ?? "") },
    diagnostics: options.sharedConfig ? [] : [...unusedIn(config), ...idleIn(config, given)],
  };
}

function defaultsOf(given: Attributes): Attributes {
  const { region, zone } = given;
  const regionOfZone = isUnknown(zone) ? zone : regionOfLocation(lastSegment(asText(zone)));
  return {
    ...filterKeys(given, (name) => name in defaultSettings),
    region: region || regionOfZone,
    // For objects that may be zonal or regional, a region counts only if it was given.
    location: region || (zone ?? null),
  };
}

const noEffect = (name: string, why: string) => warning(`The provider's ${name} has no effect`, why, [name]);

function unusedIn(config: Attributes): Diagnostic[] {
  return Object.entries(unusedSettings)
    .filter(([name, field]) => !isUnset(field, config[name]))
    .map(([name]) => noEffect(name, "It concerns only services that Steady does not call."));
}

/** Arguments that the other settings leave with nothing to do. An unknown setting may yet give them work. */
function idleIn(config: Attributes, given: Attributes): Diagnostic[] {
  const external = isObject(given.external_credentials);
  const asItself = !given.impersonate_service_account && !given.external_credentials;
  const rules: [name: string, idle: boolean, why: string][] = [
    ["prefer_regional_endpoints", true, "Steady calls Compute Engine and GKE at their global endpoints."],
    ["billing_project", !given.user_project_override, "It is used only if user_project_override is true."],
    ["impersonate_service_account", external, "external_credentials names the account to act as."],
    [
      "impersonate_service_account_delegates",
      external || !given.impersonate_service_account,
      "It is used only on the way to impersonate_service_account.",
    ],
    ["iam_credentials_custom_endpoint", asItself, "It is used only to impersonate a service account."],
    [
      "scopes",
      asItself && asText(given.access_token) !== "",
      "An access token keeps the scopes that it was made with.",
    ],
  ];
  return rules
    .filter(([name, idle]) => idle && !isEmpty(config[name]) && !isUnknown(config[name]))
    .map(([name, , why]) => noEffect(name, why));
}
