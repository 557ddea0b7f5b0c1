import { expect } from "vitest";
import { proxyFor } from "../../src/google/api/proxy.ts";
import { never, reset, test, VM_ADDRESS, VM_PATH } from "./site.ts";

test("API and token requests go through the proxy, with its password", async ({ site }) => {
  const config = {
    credentials: site.key({ token_uri: "http://tokens.invalid/token" }),
    compute_custom_endpoint: "http://apis.invalid/compute/v1",
  };
  const { read, cloud } = site.connect(config, { HTTP_PROXY: `me:p%40ss@${site.host}` });
  expect(await read()).toEqual({ status: "found", body: { name: "web" } });
  const password = `Basic ${btoa("me:p@ss")}`;
  expect(site.seen.map(({ url, headers }) => [url, headers["proxy-authorization"]])).toEqual([
    ["http://tokens.invalid/token", password],
    [`http://apis.invalid/compute/v1/${VM_PATH}`, password],
  ]);

  site.script("/stop", ...Array(12).fill(reset));
  const stop = cloud.submit({ name: "stop", verb: "POST", address: `${VM_ADDRESS}/stop` }, "id", { signal: never });
  await expect(stop).rejects.toMatchObject({ kind: "lost", message: expect.not.stringContaining("p%40ss") });
});

test("HTTPS goes by tunnel, to the default hosts or to those of the universe", async ({ site }) => {
  const defaults = { GOOGLE_COMPUTE_CUSTOM_ENDPOINT: "", GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT: "" };
  const hosts = {
    "compute.googleapis.com:443": { access_token: "t" },
    "compute.apis.invalid:443": { access_token: "t", universe_domain: "apis.invalid" },
    "oauth2.googleapis.com:443": { credentials: site.key({ token_uri: undefined }) },
    "iamcredentials.googleapis.com:443": { access_token: "t", impersonate_service_account: "a@p.example" },
  };
  for (const [url, config] of Object.entries(hosts)) {
    await expect(site.connect(config, defaults).read()).rejects.toThrow(`through the proxy ${site.host}`);
    expect(site.seen.at(-1)).toMatchObject({ verb: "CONNECT", url });
  }
});

test("the installed provider can use a proxy for workload identity and for the API", async ({ site, open }) => {
  const credentials = JSON.stringify({
    type: "external_account",
    audience: "pool",
    subject_token_type: "jwt",
    token_url: "http://sts.invalid/token",
    credential_source: {
      url: "http://ci.invalid/token",
      format: { type: "json", subject_token_field_name: "access_token" },
    },
  });
  const workspace = await open({ env: { HTTP_PROXY: site.url } });
  workspace.write({
    provider: { credentials, compute_custom_endpoint: "http://apis.invalid/compute/v1/" },
    "data.google_compute_address.ip": { name: "web" },
  });
  expect((await workspace.plan()).errors).toEqual([]);
  expect(site.seen.map(({ url }) => new URL(url).host)).toEqual(["ci.invalid", "sts.invalid", "apis.invalid"]);
  expect(site.tokensUsed()).toEqual(["issued-2"]);
});

test.for([
  ["api.example.com", "", true],
  ["api.example.com", "*", false],
  ["api.example.com", "other.org, Example.com", false],
  ["api.example.com", "*.example.com", false],
  ["example.com", ".example.com", true],
  ["badexample.com", "example.com", true],
  ["example.com", "example.com:443", false],
  ["example.com", "example.com:80", true],
  ["10.1.2.3", "10.0.0.0/8", false],
  ["10.1.2.3", "10.0.0.0/16,10.0.0.0/99,10.0.0.0/,2.3", true],
  ["[fd00::1]:8443", "[fd00::1]:8443", false],
  ["localhost", "", false],
  ["[::1]", "", false],
] as const)("for %s with no_proxy=%j, the proxy applies: %s", ([host, no_proxy, applies]) => {
  const proxy = proxyFor(new URL(`https://${host}/`), { https_proxy: "proxy:3128", no_proxy });
  expect(proxy?.href).toBe(applies ? "http://proxy:3128/" : undefined);
});

test("a proxy that cannot be used is an error that does not show its password", () => {
  const choose = () => proxyFor(new URL("https://example.com/"), { HTTPS_PROXY: "ftp://me:word@proxy" });
  expect(choose).toThrow(/^Expected a URL such as http:\/\/USER:PASSWORD@HOST:PORT.$/);
});
