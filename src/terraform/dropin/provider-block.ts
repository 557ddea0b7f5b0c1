// One provider block configures both providers.
import type { Declaration } from "../../core/declare/resource.ts";
import { warning } from "../../core/diagnostic.ts";
import { showPath } from "../../core/value.ts";
import { OWN_SETTINGS } from "../../provider/settings.ts";
import type { Handlers } from "../handlers.ts";
import { encodeDiagnostics } from "../paths.ts";
import type { WireValue } from "../values.ts";
import { argumentsIn, fitOf } from "./fit.ts";
import { open, take } from "./packed.ts";
import { narrowed } from "./serve-own.ts";
import type { Shape } from "./shape.ts";
import type { Upstream } from "./upstream.ts";

export interface ProviderBlock extends Pick<Handlers, "PrepareProviderConfig" | "Configure"> {
  /** Whether it asks for something that only the upstream can do for Steady's types. */
  needsUpstream(): boolean;
}

const withoutOwnSettings = (wire: WireValue | undefined) => take(wire, OWN_SETTINGS).rest;

export function providerBlock(
  declaration: Declaration,
  theirs: Shape,
  own: Handlers,
  upstream: Upstream,
  env: NodeJS.ProcessEnv,
): ProviderBlock {
  const fit = fitOf(declaration, theirs);
  let unhonoured: string[] = [];

  /** A setting that we do not know might say how to authenticate, or where requests may go. */
  function unhonouredIn(wire: WireValue | undefined): string[] {
    const config = open(wire);
    const unknown = argumentsIn(fit, config).map(({ path }) => showPath(path));
    return [
      // We know the endpoints of the services that we call.
      ...unknown.filter((name) => !name.endsWith("_custom_endpoint")),
      ...(config?.prefer_regional_endpoints === true ? ["prefer_regional_endpoints"] : []),
      ...(env.GOOGLE_API_USE_CLIENT_CERTIFICATE?.toLowerCase() === "true" ? ["GOOGLE_API_USE_CLIENT_CERTIFICATE"] : []),
    ];
  }

  return {
    needsUpstream: () => unhonoured.length > 0,

    PrepareProviderConfig(request) {
      upstream.owe("PrepareProviderConfig", { ...request, config: withoutOwnSettings(request.config) });
      return own.PrepareProviderConfig({ config: narrowed(fit, request.config) });
    },

    async Configure(request) {
      upstream.owe("Configure", { ...request, config: withoutOwnSettings(request.config) });
      const reply = await own.Configure({ ...request, config: narrowed(fit, request.config) });
      unhonoured = unhonouredIn(request.config);
      if (unhonoured.length === 0) return reply;
      const notice = warning(
        `Every object is left to ${upstream.label}, because of ${unhonoured.join(", ")}`,
        "Steady cannot honour that setting. It only announces the disruption that it recognises, and enforces " +
          "max_disruption.",
      );
      return { diagnostics: [...(reply.diagnostics ?? []), ...encodeDiagnostics({}, [notice])] };
    },
  };
}
