// Settings that protect a VM, and that another change could take away on the side.
import { expect, vi } from "vitest";
import { VM_PATH } from "../peers/answers/parts.ts";
import { project, region, seedCompute } from "../properties/world.ts";
import { VM } from "../scenarios/parts.ts";
import { test } from "../support/index.ts";
import { names, web } from "./parts.ts";

const POLICY = `https://www.googleapis.com/compute/v1/${region}/securityPolicies/one`;
const withIp = (nat_ip, more = {}) =>
  web({ network_interface: [{ network: "default", access_config: nat_ip ? [{ nat_ip }] : [], ...more }] });
const accessOf = ({ emulator }) => emulator.get(VM_PATH).networkInterfaces[0].accessConfigs?.[0];

const guard = ({ emulator }) =>
  emulator.edit(VM_PATH, (vm) => Object.assign(vm.networkInterfaces[0].accessConfigs[0], { securityPolicy: POLICY }));

for (const [whose, declared] of [
  ["the config's", { security_policy: "one" }],
  ["another owner's", {}],
] as const) {
  const prepare = async (direct) => {
    seedCompute(direct.emulator);
    await direct.converge(withIp("203.0.113.1", declared));
    guard(direct);
    await direct.expectEmptyPlan();
  };

  test(`${whose} security policy guards the new external IP too`, async ({ direct }) => {
    await prepare(direct);
    const swapped = await direct.converge(withIp("203.0.113.2", declared));
    expect(names(swapped)).toEqual(["deleteAccessConfig", "addAccessConfig", "setSecurityPolicy"]);
    expect(accessOf(direct)).toMatchObject({ natIP: "203.0.113.2", securityPolicy: POLICY });
    await direct.expectEmptyPlan();
  });

  test(`${whose} security policy comes back with the old IP after a failed swap`, async ({ direct }) => {
    await prepare(direct);
    direct.emulator.inject({ method: "addAccessConfig", effect: "permission" });
    expect((await direct.write(withIp("203.0.113.2", declared)).apply()).errors).toHaveLength(1);
    expect(accessOf(direct)).toMatchObject({ natIP: "203.0.113.1", securityPolicy: POLICY });
  });

  test(`${whose} security policy goes with the last external IP`, async ({ direct }) => {
    await prepare(direct);
    expect(names(await direct.converge(withIp(undefined)))).toEqual(["deleteAccessConfig"]);
    await direct.expectEmptyPlan();
  });
}

test("a policy that no refresh has seen guards the new external IP too", async ({ openDirect }) => {
  const direct = await openDirect({ shared: ["network_interface"] });
  seedCompute(direct.emulator);
  await direct.converge(withIp("203.0.113.1"));
  guard(direct);
  expect((await direct.write(withIp("203.0.113.2")).apply({ refresh: false })).errors).toEqual([]);
  expect(accessOf(direct)).toMatchObject({ natIP: "203.0.113.2", securityPolicy: POLICY });
});

test("an edit that was refused does not make another owner's policy the config's", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(withIp("203.0.113.1"));
  guard(direct);
  direct.emulator.inject({ method: "setSecurityPolicy", effect: "permission" });
  expect((await direct.write(withIp("203.0.113.1", { security_policy: "two" })).apply()).errors).toHaveLength(1);
  await direct.write(withIp("203.0.113.1")).expectEmptyPlan();
});

const dualStack = (subnetwork, more) => web({ network_interface: [{ subnetwork, stack_type: "IPV4_IPV6", ...more }] });
const EXTERNAL = {
  ipv6_access_config: [{ network_tier: "PREMIUM" }],
  alias_ipv6_range: [{ ip_cidr_range: "/96" }],
  security_policy: "one",
};

function seedSecond({ emulator }, ipv6AccessType) {
  seedCompute(emulator);
  const settings = { ipCidrRange: "10.5.0.0/16", stackType: "IPV4_IPV6", ipv6AccessType };
  emulator.add(`${region}/subnetworks/second`, { network: `${project}/global/networks/vpc`, ...settings });
}

test("an external IPv6 range, its aliases and its policy follow a move, and its undoing", async ({ direct }) => {
  seedSecond(direct, "EXTERNAL");
  await direct.converge(dualStack("outer", EXTERNAL));
  const expectIn = (subnetwork) =>
    expect(direct.emulator.get(VM_PATH)).toMatchObject({
      status: "RUNNING",
      networkInterfaces: [
        {
          subnetwork: expect.stringContaining(subnetwork),
          ipv6AccessConfigs: [{ securityPolicy: POLICY }],
          aliasIpv6Ranges: [{}],
        },
      ],
    });
  direct.emulator.inject({ method: "start", effect: { failOperation: "INTERNAL_ERROR" } });
  expect((await direct.write(dualStack("second", EXTERNAL)).apply()).errors).toHaveLength(1);
  expectIn("outer");
  expect((await direct.converge()).warnings).toMatchObject([{ detail: expect.stringContaining("the IPv6 address") }]);
  expectIn("second");
  await direct.expectEmptyPlan();
});

test("a move announces that another owner's IPv6 alias range goes", async ({ direct }) => {
  seedSecond(direct, "INTERNAL");
  await direct.converge(dualStack("inner", {}));
  const aliasIpv6Ranges = [{ ipCidrRange: "fd20:0:1:1:0:77:0:0/96" }];
  direct.emulator.edit(VM_PATH, (vm) => Object.assign(vm.networkInterfaces[0], { aliasIpv6Ranges }));
  const { warnings } = await direct.converge(dualStack("second", {}));
  expect(warnings).toMatchObject([{ detail: expect.stringContaining("the alias range fd20:0:1:1:0:77") }]);
  await direct.expectEmptyPlan();
});

const graceful = (machine_type, max_duration = { seconds: 3600 }) =>
  web({ machine_type, scheduling: { graceful_shutdown: { enabled: true, max_duration } } });

test("a graceful shutdown has its time on top of the limit, and the plan says how long", async ({ direct }) => {
  await direct.converge(graceful("e2-small"));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const held = direct.emulator.inject({ method: "stop", effect: "holdOperation" });
    const applying = direct.write(graceful("e2-medium")).apply();
    await held.arrived;
    expect(direct.emulator.get(VM_PATH).status).toBe("PENDING_STOP");
    // The request that waits for the operation has a shorter limit of its own, and is sent again.
    vi.advanceTimersByTime(70 * 60_000);
    held.release();
    const ticking = setInterval(() => vi.advanceTimersByTime(1), 1);
    const { errors, warnings } = await applying.finally(() => clearInterval(ticking));
    expect([errors, warnings]).toMatchObject([[], [{ detail: expect.stringContaining("up to 3600 s") }]]);
  } finally {
    vi.useRealTimers();
  }
  expect(direct.emulator.get(VM_PATH).status).toBe("RUNNING");
});

test("the nanoseconds that Google drops are no change and no warning", async ({ direct }) => {
  expect((await direct.converge(graceful("e2-small", { seconds: 60, nanos: 5 }))).warnings).toEqual([]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("settings that others made are no change", async ({ direct }) => {
  await direct.converge(web());
  direct.emulator.edit(VM_PATH, (vm) => {
    Object.assign(vm.scheduling, {
      gracefulShutdown: { enabled: true },
      hostErrorTimeoutSeconds: 90,
      skipGuestOsShutdown: true,
    });
    vm.workloadIdentityConfig = { identity: "pool/ns/one" };
  });
  expect((await direct.converge()).requests).toEqual([]);
  await direct.expectEmptyPlan();
  expect(direct.state(VM).scheduling.host_error_timeout_seconds).toBe(90);
});

test.for([
  ["scheduling.host_error_timeout_seconds", { scheduling: { host_error_timeout_seconds: 100 } }],
  [
    "scheduling.graceful_shutdown.max_duration.seconds",
    { scheduling: { graceful_shutdown: { enabled: true, max_duration: { seconds: 3601 } } } },
  ],
  ["partner_metadata", { partner_metadata: { a: "{" } }],
  ["partner_metadata", { partner_metadata: { a: '{"key":1}' } }],
  ["partner_metadata", { partner_metadata: { a: `{"entries":{"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}}` } }],
  [
    "alias_ipv6_range[0].ip_cidr_range",
    { network_interface: [{ alias_ipv6_range: [{ ip_cidr_range: "10.0.0.0/24" }] }] },
  ],
  [
    "alias_ipv6_range",
    { network_interface: [{ stack_type: "IPV4_ONLY", alias_ipv6_range: [{ ip_cidr_range: "/96" }] }] },
  ],
  ["security_policy", { network_interface: [{ security_policy: "one" }] }],
  ["enable_vpc_scoped_dns", { network_interface: [{ enable_vpc_scoped_dns: true }] }],
])("a bad %s is refused before any request", async ([path, body], { direct }) => {
  const { errors } = await direct.write(web(body)).plan();
  expect(errors).toMatchObject([{ summary: expect.stringContaining(path) }]);
  expect(direct.emulator.calls).toEqual([]);
});
