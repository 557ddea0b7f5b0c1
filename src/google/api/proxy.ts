import { BlockList, isIP } from "node:net";
import { InputError } from "../../core/diagnostic.ts";
import { directTransport, type Transport, transportOver } from "./transport.ts";

/** Sends each request directly or through the proxy that the environment names for it. */
export function routedTransport(env: NodeJS.ProcessEnv): Transport {
  const proxied = new Map<string, Promise<Transport>>();
  return async (request) => {
    const proxy = proxyFor(request.url, env);
    if (!proxy) return directTransport(request);
    const transport =
      proxied.get(proxy.href) ?? import("./proxy-wire.ts").then(({ proxyWire }) => transportOver(proxyWire(proxy)));
    proxied.set(proxy.href, transport);
    return (await transport)(request);
  };
}

/** The rules are those of programs written in Go, so that one environment serves the engine and every provider. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const upper = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const variable = [upper, upper.toLowerCase()].find((name) => env[name]?.trim());
  if (!variable) return undefined;
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const exempt = `127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ""}`.toLowerCase().split(/[\s,]+/);
  if (host === "localhost" || exempt.some((entry) => entry && covers(entry, host, port))) return undefined;

  const given = env[variable]?.trim() ?? "";
  const address = given.includes("://") ? given : `http://${given}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value may hold a password, so it is not shown.
  throw new InputError(`Invalid value for ${variable}`, "Expected a URL such as http://USER:PASSWORD@HOST:PORT.");
}

function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const [, name = entry, onlyPort = port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inRange(ip: string, range: string): boolean {
  const [start = "", length] = range.split("/");
  const [family, bits] = isIP(ip) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const prefix = length === undefined ? bits : Number(/^\d+$/.exec(length)?.[0]);
  if (isIP(start) !== isIP(ip) || !(prefix <= bits)) return false;
  const list = new BlockList();
  list.addSubnet(start, prefix, family);
  return list.check(ip, family);
}
