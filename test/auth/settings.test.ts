import { readFileSync } from "node:fs";
import { expect, vi } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { computeOperations } from "../../src/google/api/compute-operations.ts";
import { openClient } from "../../src/provider/client.ts";
import { connect } from "../../src/provider/connect.ts";
import { callerSettings, settings } from "../../src/provider/settings.ts";
import { VM, vm } from "../scenarios/parts.ts";
import { unknown } from "../support/index.ts";
import { json, never, test } from "./site.ts";

const TOKEN = { access_token: "fixed" };

test.for([
  [{}, {}, undefined],
  [{ billing_project: "payer" }, {}, undefined],
  [{ user_project_override: true }, {}, "p"],
  [{}, { USER_PROJECT_OVERRIDE: "True", GOOGLE_BILLING_PROJECT: "payer" }, "payer"],
  [{ user_project_override: false }, { USER_PROJECT_OVERRIDE: "1" }, undefined],
  [{}, { GOOGLE_CLOUD_QUOTA_PROJECT: "quota" }, "quota"],
  [{ user_project_override: true, billing_project: "payer" }, { GOOGLE_CLOUD_QUOTA_PROJECT: "quota" }, "payer"],
] as const)("with %j and %j, quota is charged to %s", async ([config, env, payer], { site }) => {
  await site.connect({ ...TOKEN, ...config }, env).read();
  expect(site.seen[0]?.headers["x-goog-user-project"]).toBe(payer);
});

test("the reason and the user agent's extension are sent", async ({ site }) => {
  await site.connect({ ...TOKEN, request_reason: "変更 7" }, { GOOGLE_TERRAFORM_USERAGENT_EXTENSION: "ci/1" }).read();
  const headers = site.seen[0]?.headers ?? {};
  expect(Buffer.from(String(headers["x-goog-request-reason"]), "latin1").toString()).toBe("変更 7");
  expect(headers["user-agent"]).toBe("tests ci/1 (gzip)");
});

test("poll_interval spaces the questions about an operation", async ({ site }) => {
  site.script("/wait", json(200, { status: "RUNNING" }), json(200, { status: "DONE" }));
  const client = openClient({ ...TOKEN, poll_interval: "10h" }, site.options());
  const pause = vi.spyOn(client, "pause");
  await computeOperations(client).wait("compute/projects/p/zones/z/operations/o", undefined, { signal: never });
  expect(pause.mock.calls.map(([ms]) => Math.round(ms / 3_600_000))).toEqual([10]);
});

test.for([
  [{ ...TOKEN, credentials: "{}" }, {}, "access_token and credentials conflict"],
  [{ prefer_global_endpoints: true, prefer_regional_endpoints: true }, {}, expect.stringContaining("conflict")],
  [{ request_reason: "a\nb" }, {}, "Invalid value for request_reason"],
  [{}, { USER_PROJECT_OVERRIDE: "yes" }, "Invalid value for USER_PROJECT_OVERRIDE"],
] as const)("%j with %j is refused", ([config, env, summary], { site }) => {
  expect(() => site.connect(config, env)).toThrow(expect.objectContaining({ summary }));
});

test("each argument that has no effect is named, unless another provider shares the block", ({ site }) => {
  const idle = {
    batching: { send_after: "1s" },
    storage_custom_endpoint: site.url,
    prefer_regional_endpoints: true,
    billing_project: "payer",
    impersonate_service_account_delegates: ["via@p.example"],
    iam_credentials_custom_endpoint: site.url,
    scopes: ["s"],
  };
  const config = { ...TOKEN, ...idle, dns_custom_endpoint: "" };
  expect(site.connect(config).diagnostics.map(({ severity, summary }) => [severity, summary])).toEqual(
    Object.keys(idle).map((name) => ["warning", `The provider's ${name} has no effect`]),
  );
  expect(connect(config, { ...site.options(), sharedConfig: true }).diagnostics).toEqual([]);
});

test("no request is made with a stand-in for an unknown setting", async ({ site }) => {
  const env = { GOOGLE_OAUTH_ACCESS_TOKEN: "someone-else" };
  for (const name of [...Object.keys(callerSettings), "compute_custom_endpoint"]) {
    const { read, diagnostics } = site.connect({ [name]: UNKNOWN }, env);
    await expect(read()).rejects.toMatchObject({ summary: `The provider's ${name} is not known yet` });
    expect(diagnostics).toEqual([]);
  }
  expect(site.seen).toEqual([]);
  const harmless = { container_custom_endpoint: UNKNOWN, request_timeout: UNKNOWN, poll_interval: UNKNOWN };
  expect(await site.connect(harmless, env).read()).toMatchObject({ status: "found" });
});

test("OpenTofu creates a VM with settings that it learns only at apply", async ({ workspace }) => {
  const provider = {
    access_token: unknown("late-token"),
    project: unknown("late-project"),
    zone: unknown("us-central1-b"),
    max_disruption: unknown("live"),
    deletion_policy: unknown("DELETE"),
    default_labels: { team: unknown("web") },
    batching: { enable_batching: false },
  };
  const { warnings, requests } = await workspace.converge({ provider, [VM]: vm("web") });
  expect(requests[0]).toMatchObject({
    path: "/compute/v1/projects/late-project/zones/us-central1-b/instances",
    headers: { authorization: "Bearer late-token" },
    body: { labels: { team: "web" } },
  });
  expect(warnings.map(({ summary }) => summary)).toEqual(["The provider's batching has no effect"]);
});

test("the manual names every setting and variable", () => {
  const manual = readFileSync(new URL("../../docs/provider.md", import.meta.url), "utf8");
  const names = Object.entries(settings).flatMap(([name, { variables }]) => [name, ...variables]);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
