import { createVerify } from "node:crypto";
import { afterEach, expect, vi } from "vitest";
import { Mint } from "../../src/google/api/auth/mint.ts";
import { Secrets } from "../../src/google/api/secrets.ts";
import { directTransport, type Transport } from "../../src/google/api/transport.ts";
import { json, KEYS, refuse, reset, type Seen, test } from "./site.ts";

const CLOUD = "https://www.googleapis.com/auth/cloud-platform";
const GCLOUD_FILE = ".config/gcloud/application_default_credentials.json";
const formOf = (seen?: Seen) => Object.fromEntries(new URLSearchParams(seen?.body));
const claimsOf = (jwt = "") => JSON.parse(Buffer.from(jwt.split(".")[1] ?? "", "base64url").toString());
const unauthorized = refuse(401, "authError");

afterEach(() => vi.useRealTimers());

test("a key signs for the scopes, and one token serves every request", async ({ site }) => {
  const { read } = site.connect({ credentials: site.key(), scopes: ["a", "b"] });
  expect(site.seen).toEqual([]);
  await Promise.all([read(), read()]);
  await read();
  expect(site.tokensUsed()).toEqual(["issued-1", "issued-1", "issued-1"]);
  const { assertion = "" } = formOf(site.seen[0]);
  expect(claimsOf(assertion)).toMatchObject({ iss: "key@p.example", scope: "a b" });
  const [signed = "", signature = ""] = assertion.split(/\.(?=[^.]*$)/);
  expect(createVerify("sha256").update(signed).verify(KEYS.publicKey, signature, "base64url")).toBe(true);
});

test("each source of credentials gives way to those before it", async ({ site }) => {
  const env: Record<string, string> = { METADATA_SERVER_DETECTION: "" };
  const caller = async (config = {}) => {
    site.seen.length = 0;
    await site.connect(config, env).read();
    if (site.requests("/computeMetadata/").length > 0) return "machine";
    return formOf(site.requests("/token")[0]).refresh_token ?? site.tokensUsed()[0];
  };
  expect(await caller()).toBe("machine");
  site.file(GCLOUD_FILE, site.user("gcloud"));
  expect(await caller()).toBe("gcloud");
  for (const name of [
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GCLOUD_KEYFILE_JSON",
    "GOOGLE_CLOUD_KEYFILE_JSON",
    "GOOGLE_CREDENTIALS",
  ]) {
    env[name] = site.file(name, site.user(name));
    expect(await caller()).toBe(name);
  }
  env.GOOGLE_OAUTH_ACCESS_TOKEN = "variable";
  expect(await caller({ credentials: "" })).toBe("variable");
  expect(await caller({ credentials: site.user("argument") })).toBe("argument");
  expect(await caller({ access_token: site.file("token", "from-file\r\n") })).toBe("from-file");
});

test("with no credentials, one message says how to get some", async ({ site }) => {
  site.script("/computeMetadata/", json(200, {}));
  const { read } = site.connect({}, { METADATA_SERVER_DETECTION: "" });
  const message = expect.stringContaining("gcloud auth application-default login");
  await expect(read()).rejects.toMatchObject({ summary: "No Google credentials", message });
  await expect(read()).rejects.toMatchObject({ summary: "No Google credentials" });
  await expect(site.connect({}).read()).rejects.toMatchObject({ summary: "No Google credentials" });
  expect(site.seen).toHaveLength(1);
});

test("impersonation goes through its delegates", async ({ site }) => {
  const config = { credentials: site.key(), impersonate_service_account_delegates: ["via@p.example"], scopes: ["s"] };
  await site.connect(config, { GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: "as@p.example" }).read();
  const [own, acting] = site.seen;
  expect(claimsOf(formOf(own).assertion).scope).toBe(CLOUD);
  expect(acting).toMatchObject({
    url: "/iam/v1/projects/-/serviceAccounts/as@p.example:generateAccessToken",
    headers: { authorization: "Bearer issued-1" },
    body: JSON.stringify({ delegates: ["projects/-/serviceAccounts/via@p.example"], scope: ["s"] }),
  });
  expect(site.tokensUsed()).toEqual(["impersonated-2"]);
});

test("a file may ask for impersonation, or for workload identity", async ({ site }) => {
  const service_account_impersonation_url = `${site.url}/iam/as@p.example:generateAccessToken`;
  const files = [
    { type: "impersonated_service_account", source_credentials: JSON.parse(site.user("me")) },
    {
      type: "external_account",
      audience: "pool",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${site.url}/sts/token`,
      credential_source: { file: site.file("oidc", "ci-token") },
    },
  ];
  for (const file of files) {
    await site.connect({ credentials: JSON.stringify({ ...file, service_account_impersonation_url }) }).read();
  }
  expect(site.tokensUsed()).toEqual(["impersonated-2", "impersonated-4"]);
  expect(formOf(site.requests("/sts/")[0])).toMatchObject({ audience: "pool", subject_token: "ci-token" });
  expect(site.log).toHaveLength(site.seen.length);
});

test("external_credentials are exchanged, and then act as their account", async ({ site }) => {
  const external_credentials = { audience: "pool", service_account_email: "as@p.example", identity_token: "a.b.c" };
  const { read } = site.connect({ external_credentials }, { GOOGLE_OAUTH_ACCESS_TOKEN: "passed-over" });
  await expect(read()).rejects.toThrow("no token from https://sts.googleapis.com/v1/token");

  // No setting moves that server, so the rest is shown with a transport that leads to the site.
  const transport: Transport = (request) =>
    directTransport({ ...request, url: new URL(request.url.pathname, site.url) });
  const external = { audience: "pool", serviceAccount: "as@p.example", token: "a.b.c" };
  const unset = { accessToken: "", credentials: "", origin: "", impersonate: "", delegates: [] };
  const mint = new Mint(
    { ...unset, external, scopes: ["s"], universe: "googleapis.com", iamEndpoint: `${site.url}/iam/` },
    { env: site.env, transport, direct: transport, secrets: new Secrets(), timeoutMs: 600_000 },
  );
  expect((await mint.token()).value).toBe("impersonated-2");
  expect(formOf(site.requests("/v1/token")[0])).toMatchObject({ audience: "pool", subject_token: "a.b.c" });
  expect(site.requests("/as@p.example:")[0]?.headers.authorization).toBe("Bearer issued-1");
});

test("in another universe a key signs its own token, and must belong there", async ({ site }) => {
  const universe = { universe_domain: "apis.invalid" };
  await site.connect({ credentials: site.key(universe), ...universe, scopes: ["s"] }).read();
  expect([site.seen.length, claimsOf(site.tokensUsed()[0]).scope]).toEqual([1, "s"]);
  await expect(site.connect({ credentials: site.key(universe) }).read()).rejects.toThrow("are for apis.invalid");
  await expect(site.connect({ credentials: site.key(), ...universe }).read()).rejects.toThrow("for googleapis.com");
});

test("a token is renewed before it expires", async ({ site }) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { read } = site.connect({ credentials: site.key() });
  for (const minutes of [0, 50, 6]) {
    vi.advanceTimersByTime(minutes * 60_000);
    await read();
  }
  expect(site.tokensUsed()).toEqual(["issued-1", "issued-1", "issued-2"]);
});

test("a 401 gets one new token", async ({ site }) => {
  const { read } = site.connect({ credentials: site.key() });
  site.script("/compute/", unauthorized);
  await read();
  site.script("/compute/", unauthorized, unauthorized);
  await expect(read()).rejects.toThrow("credentials have expired");
  site.script("/compute/", unauthorized);
  await expect(site.connect({ access_token: "fixed" }).read()).rejects.toThrow("credentials have expired");
  expect(site.tokensUsed()).toEqual(["issued-1", "issued-2", "issued-2", "issued-3", "fixed"]);
});

test("trouble at the token server is waited out, and a refusal is not", async ({ site }) => {
  site.script("/token", reset, json(503, {}));
  await site.connect({ credentials: site.key() }).read();
  site.script("/token", json(400, { error: "invalid_grant", error_description: "Revoked." }));
  await expect(site.connect({ credentials: site.key() }).read()).rejects.toThrow("Revoked. (HTTP 400, invalid_grant)");
  expect(site.requests("/token")).toHaveLength(4);
});

test("credentials that fail during a wait do not make the operation a failed one", async ({ site }) => {
  const { read, cloud } = site.connect({ credentials: site.key() });
  await read();
  site.script("/wait", unauthorized);
  site.script("/token", json(400, { error: "invalid_grant" }));
  const wait = cloud.wait("compute/projects/p/zones/z/operations/o", { signal: new AbortController().signal });
  await expect(wait).rejects.toMatchObject({ kind: "lost", message: expect.stringContaining("invalid_grant") });
});

const utf16 = (text: string) => Buffer.from(text, "utf16le");
test.for<[string, (key: string) => string | Buffer]>([
  ["a byte order mark", (key) => `\ufeff${key}`],
  ["CRLF", (key) => `\r\n${key.replaceAll("\n", "\r\n")}\r\n`],
  ["UTF-16", (key) => utf16(`\ufeff${key}`)],
  ["big-endian UTF-16", (key) => utf16(`\ufeff${key}`).swap16()],
  ["UTF-16 with no mark", utf16],
])("a key file under ~ with %s is read", async ([, save], { site }) => {
  site.file("my key.json", save(site.key()));
  await site.connect({ credentials: "~/my key.json" }).read();
  expect(site.tokensUsed()).toEqual(["issued-1"]);
});

test("wrong credentials are named for what they are, and never quoted", async ({ site }) => {
  const key = site.key({ private_key: "PLANTED" });
  const cases = {
    "does not exist": "~/absent.json",
    "is a folder": site.home,
    "is empty": site.file("empty", ""),
    "is too large": site.file("large", Buffer.alloc(2 ** 20 + 1)),
    "is not valid JSON": key.replace('"PLANTED"', "PLANTED"),
    "is not valid JSON at line 6": key.replace("\n}", ",\n}"),
    "is in base64": Buffer.from(key).toString("base64"),
    "is a PEM key": site.file("pem", "-----BEGIN PRIVATE KEY-----\nPLANTED"),
    "belongs in access_token": "ya29.PLANTED",
    "is not a JSON object": site.file("notes", "PLANTED"),
    "neither a JSON object nor the path": "PLANTED",
    "describes an OAuth client": '{"installed":{"client_secret":"PLANTED"}}',
    'has no "type"': '{"type":"PLANTED"}',
    "lacks client_email": site.key({ client_email: null }),
    "is not a valid PEM key": key,
  };
  for (const [expected, GOOGLE_CREDENTIALS] of Object.entries(cases)) {
    const failure = await site
      .connect({}, { GOOGLE_CREDENTIALS })
      .read()
      .catch((cause) => cause);
    expect(failure.message).toContain(expected);
    expect(failure.summary + failure.message).not.toMatch(/PLANTED|ewog/);
  }
  await expect(site.connect({ access_token: key }).read()).rejects.toThrow("JSON belongs in credentials");
  expect(site.seen).toEqual([]);
});
