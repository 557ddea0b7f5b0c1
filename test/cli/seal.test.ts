import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { seal } from "../../src/cli/seal.ts";

async function sealed(options = {}) {
  const home = mkdtempSync(join(tmpdir(), "steady-seal-"));
  const result = await seal({ home, ...options });
  onTestFinished(async () => {
    await result.close();
    rmSync(home, { recursive: true });
  });
  return { home, ...result };
}

test("nothing of the user's environment gets through", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN", "HOME", "PATH"])
    vi.stubEnv(name, "planted");
  const { env, home } = await sealed();
  expect(JSON.stringify(env)).not.toContain("planted");
  expect(env.HOME).toBe(home);
});

test("providers come only from the given mirrors", async () => {
  const { env } = await sealed({ mirrors: ["/one", "/two"] });
  expect(readFileSync(env.TF_CLI_CONFIG_FILE, "utf8").replace(/\s+/g, " ").trim()).toBe(
    'provider_installation { filesystem_mirror { path = "/one" } filesystem_mirror { path = "/two" } }',
  );
});

test("the proxy refuses a tunnel, and with no emulator the API refuses too", async () => {
  const { env, refused } = await sealed();
  const { host } = new URL(env.HTTPS_PROXY);
  const [tunnel, socket] = await once(request(env.HTTPS_PROXY, { method: "CONNECT", path: host }).end(), "connect");
  socket.destroy();
  const api = await fetch(`${env.GOOGLE_COMPUTE_CUSTOM_ENDPOINT}projects/p`);
  expect([tunnel.statusCode, api.status]).toEqual([403, 403]);
  expect(refused).toEqual([`CONNECT ${host}`, "GET /compute/v1/projects/p"]);
  expect(env.GCE_METADATA_HOST).toBe(host);
});
