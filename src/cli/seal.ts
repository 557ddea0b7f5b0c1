import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";

export interface SealOptions {
  /** A scratch folder, which becomes HOME. The caller removes it. */
  home: string;
  /** The emulator's origin. Without it, API calls are refused too. */
  emulatorUrl?: string;
  /** Filesystem mirrors: the only places where an engine may find providers. */
  mirrors?: readonly string[];
  /** Folders to put first on PATH. */
  path?: readonly string[];
}

export interface Seal {
  env: Record<string, string>;
  /** What children asked for and were refused, such as "CONNECT host:443". */
  refused: string[];
  close(): Promise<void>;
}

/** Sends all of a provider's requests to one origin, with a token that is worth nothing. */
export const providerEnv = (api: string) => ({
  GOOGLE_OAUTH_ACCESS_TOKEN: "x",
  GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${api}/compute/v1/`,
  GOOGLE_CONTAINER_CUSTOM_ENDPOINT: `${api}/container/v1/`,
});

/**
 * An environment for child processes, built from scratch, so that they see none of the user's
 * credentials. Their proxy and their metadata server are a loopback server that refuses everything.
 */
export async function seal({ home, emulatorUrl, mirrors = [], path = [] }: SealOptions): Promise<Seal> {
  const state = join(home, "pulumi-state");
  const cliConfig = join(home, "engine.tfrc");
  await mkdir(state, { recursive: true });
  const entries = mirrors.map((mirror) => `  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n`);
  await writeFile(cliConfig, `provider_installation {\n${entries.join("")}}\n`);

  const { host, refused, close } = await startRefuser();
  const proxy = `http://${host}`;
  const api = emulatorUrl ?? proxy;
  const env = {
    HOME: home,
    // The provider runs on the Node that runs us.
    PATH: [...path, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    HTTPS_PROXY: proxy,
    HTTP_PROXY: proxy,
    NO_PROXY: "127.0.0.1",
    GCE_METADATA_HOST: host,
    GCE_METADATA_ROOT: host,
    GCE_METADATA_IP: host,
    METADATA_SERVER_DETECTION: "none",

    CHECKPOINT_DISABLE: "1",
    TF_CLI_CONFIG_FILE: cliConfig,
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",

    ...providerEnv(api),

    PULUMI_BACKEND_URL: `file://${state}`,
    PULUMI_CONFIG_PASSPHRASE: "sealed",
    PULUMI_HOME: join(home, ".pulumi"),
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",

    CLOUDSDK_AUTH_ACCESS_TOKEN: "x",
    CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `${api}/compute/v1/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER: `${api}/container/`,
    CLOUDSDK_CORE_CHECK_GCE_METADATA: "false",
    CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: "true",
    CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: "true",
  };
  return { env, refused, close };
}

async function startRefuser() {
  const refused: string[] = [];
  const server = createServer((request, response) => {
    refused.push(`${request.method} ${request.url}`);
    response.writeHead(403, { connection: "close" }).end("This run is sealed off from the network.\n");
  });
  server.on("connect", (request, socket) => {
    refused.push(`CONNECT ${request.url}`);
    socket.on("error", () => socket.destroy());
    socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, refused, close };
}
