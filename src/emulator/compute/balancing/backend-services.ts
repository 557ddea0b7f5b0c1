/** Backend services, as far as the health of their VMs goes. No traffic flows. */
import { createHash } from "node:crypto";
import { invalid, required } from "../../errors.ts";
import { flag, float, type Infer, int32, listOf, message, oneOf, output, text } from "../../shape.ts";
import { checkDistinct } from "../checks.ts";
import { type Collection, read } from "../collection.ts";
import { linkTo, pathOf, scopeOf } from "../paths.ts";
import { checkSameRegion, lookUp, resolve, type Subject } from "../references.ts";
import { type Instance, identityFields } from "../shapes.ts";
import { fingerprint } from "../store.ts";
import { type HealthCheck, passes } from "./health-checks.ts";
import type { InstanceGroup } from "./instance-groups.ts";
import { membersOf } from "./members.ts";

const BackendService = message({
  ...identityFields,
  region: output(),
  affinityCookieTtlSec: int32,
  backends: listOf(
    message({
      balancingMode: oneOf("CONNECTION", "RATE", "UTILIZATION"),
      capacityScaler: float,
      description: text,
      failover: flag,
      group: text,
      maxConnections: int32,
      maxConnectionsPerEndpoint: int32,
      maxConnectionsPerInstance: int32,
      maxRate: int32,
      maxRatePerEndpoint: float,
      maxRatePerInstance: float,
      maxUtilization: float,
    }),
  ),
  connectionDraining: message({ drainingTimeoutSec: int32 }),
  enableCDN: flag,
  fingerprint: output(),
  healthChecks: listOf(text),
  iap: message({ enabled: flag, oauth2ClientId: text, oauth2ClientSecret: text, oauth2ClientSecretSha256: output() }),
  loadBalancingScheme: oneOf("EXTERNAL", "EXTERNAL_MANAGED", "INTERNAL", "INTERNAL_MANAGED", "INTERNAL_SELF_MANAGED"),
  logConfig: message({ enable: flag, sampleRate: float }),
  port: int32,
  portName: text,
  protocol: oneOf("GRPC", "H2C", "HTTP", "HTTP2", "HTTPS", "SSL", "TCP", "UDP", "UNSPECIFIED"),
  sessionAffinity: oneOf("CLIENT_IP", "CLIENT_IP_PORT_PROTO", "CLIENT_IP_PROTO", "GENERATED_COOKIE", "NONE"),
  subsetting: message({ policy: oneOf("CONSISTENT_HASH_SUBSETTING", "NONE") }),
  timeoutSec: int32,
});
export type BackendService = Infer<typeof BackendService>;

const sha256 = (secret = "") => createHash("sha256").update(secret).digest("hex");
const isGlobal = (path: string) => scopeOf(path).endsWith("/global");

function createService(request: BackendService, subject: Subject): BackendService {
  const linkOf = (field: string, link: string | undefined, collection: string) => {
    const [path] = lookUp(subject, field, link, collection);
    if (!isGlobal(subject.path) && !isGlobal(path)) checkSameRegion(subject, field, path);
    return linkTo(path);
  };
  const { loadBalancingScheme = "EXTERNAL", iap } = request;
  const passesThrough = !isGlobal(subject.path) && !loadBalancingScheme.endsWith("MANAGED");
  const backends = (request.backends ?? []).map((backend) => ({
    ...(passesThrough
      ? { balancingMode: "CONNECTION" as const }
      : { balancingMode: "UTILIZATION" as const, capacityScaler: 1 }),
    ...backend,
    group: linkOf("resource.backends.group", backend.group, "instanceGroups"),
  }));
  checkDistinct(
    "resource.backends.group",
    backends.map(({ group }) => group),
  );
  const checks = (request.healthChecks ?? []).map((link) => linkOf("resource.healthChecks", link, "healthChecks"));
  if (checks.length > 1) throw invalid("resource.healthChecks", checks, "At most one health check can be specified.");
  if (backends.length > 0) required("resource.healthChecks", checks[0]);
  return {
    description: "",
    connectionDraining: { drainingTimeoutSec: 0 },
    sessionAffinity: "NONE",
    timeoutSec: 30,
    ...(passesThrough ? { protocol: "TCP" } : { protocol: "HTTP", port: 80, portName: "http" }),
    ...request,
    loadBalancingScheme,
    backends,
    healthChecks: checks,
    iap: iap && { ...iap, oauth2ClientSecret: undefined, oauth2ClientSecretSha256: sha256(iap.oauth2ClientSecret) },
    fingerprint: fingerprint(request),
  };
}

export const backendServices: Collection<BackendService> = {
  name: "backendServices",
  kind: "backendService",
  apis: { global: "backendServices", regions: "regionBackendServices" },
  aggregated: true,
  shape: BackendService,
  create: createService,
  reads: {
    getHealth: read(message({ group: text }), {
      verb: "POST",
      serve(service, body, subject, { guests }) {
        const { world } = subject;
        // Discovery's example begins with a slash.
        const link = required("resource.group", body.group).replace(/^\//, "");
        const group = resolve(subject, "resource.group", link, "instanceGroups");
        if (!service.backends?.some((backend) => pathOf(backend.group) === group))
          throw invalid("resource.group", link, "The group is not a backend of this backend service.");
        const check = world.need<HealthCheck>(pathOf(required("healthChecks", service.healthChecks?.[0])));
        const named = world.need<InstanceGroup>(group).namedPorts?.find(({ name }) => name === service.portName);
        const healthStatus = membersOf(world, group).map((vm) => ({
          instance: linkTo(vm),
          ipAddress: world.need<Instance>(vm).networkInterfaces?.[0]?.networkIP,
          port: named?.port ?? service.port ?? 80,
          healthState: passes(check, guests.look(vm), Date.now()) ? "HEALTHY" : "UNHEALTHY",
        }));
        return { kind: "compute#backendServiceGroupHealth", ...(healthStatus.length > 0 && { healthStatus }) };
      },
    }),
  },
};
