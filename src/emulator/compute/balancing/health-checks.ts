import { invalid, required } from "../../errors.ts";
import { flag, float, type Infer, int32, listOf, message, oneOf, output, text } from "../../shape.ts";
import { type Collection, rewrites } from "../collection.ts";
import type { Flip } from "../guests/guests.ts";
import { identityFields } from "../shapes.ts";

const DEFAULTS = { checkIntervalSec: 5, timeoutSec: 5, healthyThreshold: 2, unhealthyThreshold: 2 };
const PROBES = {
  HTTP: ["httpHealthCheck", 80],
  HTTPS: ["httpsHealthCheck", 443],
  HTTP2: ["http2HealthCheck", 443],
  TCP: ["tcpHealthCheck", 80],
  SSL: ["sslHealthCheck", 443],
  GRPC: ["grpcHealthCheck", undefined],
  GRPC_WITH_TLS: ["grpcTlsHealthCheck", undefined],
} as const;

const port = { port: int32, portSpecification: oneOf("USE_FIXED_PORT", "USE_NAMED_PORT", "USE_SERVING_PORT") };
const probe = {
  ...port,
  portName: text,
  proxyHeader: oneOf("NONE", "PROXY_V1"),
  response: text,
};
const httpProbe = message({ ...probe, host: text, requestPath: text });
const tcpProbe = message({ ...probe, request: text });

const HealthCheck = message({
  ...identityFields,
  region: output(),
  // Whole numbers in a request. A seed or a test may give fractions, to be quick.
  checkIntervalSec: float,
  timeoutSec: float,
  healthyThreshold: int32,
  unhealthyThreshold: int32,
  grpcHealthCheck: message({ ...port, portName: text, grpcServiceName: text }),
  grpcTlsHealthCheck: message({ ...port, grpcServiceName: text }),
  http2HealthCheck: httpProbe,
  httpHealthCheck: httpProbe,
  httpsHealthCheck: httpProbe,
  logConfig: message({ enable: flag }),
  sourceRegions: listOf(text),
  sslHealthCheck: tcpProbe,
  tcpHealthCheck: tcpProbe,
  type: oneOf("HTTP", "HTTPS", "HTTP2", "TCP", "SSL", "GRPC", "GRPC_WITH_TLS"),
});
export type HealthCheck = Infer<typeof HealthCheck>;

/** What a prober makes of a guest's history: it sees a change only once that has lasted for its threshold. */
export function passes(check: HealthCheck, flips: readonly Flip[], now: number): boolean {
  const { checkIntervalSec, healthyThreshold, unhealthyThreshold } = { ...DEFAULTS, ...check };
  const isSeen = ({ at, healthy }: Flip, index: number) =>
    index === 0 ||
    (flips[index + 1]?.at ?? now) - at >= 1000 * checkIntervalSec * (healthy ? healthyThreshold : unhealthyThreshold);
  return flips.findLast(isSeen)?.healthy ?? false;
}

function checkWhole(request: HealthCheck, before: HealthCheck = {}): void {
  for (const field of ["checkIntervalSec", "timeoutSec"] as const)
    if (request[field] !== before[field]) int32(request[field] ?? null, `resource.${field}`);
}

function storedCheck(request: HealthCheck): HealthCheck {
  const check = { ...DEFAULTS, ...request };
  for (const field of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    if (check[field] <= 0) throw invalid(`resource.${field}`, check[field], "Must be greater than 0.");
  }
  if (check.timeoutSec > check.checkIntervalSec)
    throw invalid("resource.timeoutSec", check.timeoutSec, "Must not be greater than checkIntervalSec.");
  const [field, usualPort] = PROBES[required("resource.type", check.type)];
  const stray = Object.values(PROBES).find(([other]) => other !== field && check[other]);
  if (stray) throw invalid(`resource.${stray[0]}`, "", `Does not match the type ${check.type}.`);
  const given: Infer<typeof tcpProbe> = required(`resource.${field}`, check[field]);
  const isFixed = !given.portName && (given.portSpecification ?? "USE_FIXED_PORT") === "USE_FIXED_PORT";
  return {
    ...check,
    [field]: { ...(usualPort && { proxyHeader: "NONE" }), ...(isFixed && { port: usualPort }), ...given },
  };
}

export const healthChecks: Collection<HealthCheck> = {
  name: "healthChecks",
  kind: "healthCheck",
  apis: { global: "healthChecks", regions: "regionHealthChecks" },
  shape: HealthCheck,
  checkInsert: (request) => checkWhole(request),
  aggregated: true,
  create: storedCheck,
  actions: rewrites(HealthCheck, (request, _subject, before) => {
    checkWhole(request, before);
    return storedCheck(request);
  }),
  sample: (fields) => ({
    timeoutSec: Math.min(DEFAULTS.timeoutSec, fields.checkIntervalSec ?? DEFAULTS.checkIntervalSec),
    ...(!fields.type && { type: "TCP", tcpHealthCheck: {} }),
    ...fields,
  }),
};
