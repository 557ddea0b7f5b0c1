import http from "node:http";
import https from "node:https";
import { isObject } from "../../core/value.ts";
import type { Reply } from "./errors.ts";

export interface HttpRequest {
  verb: string;
  url: URL;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  timeoutMs: number;
}

/** One exchange, with no retry and no redirect. It rejects if no whole reply arrives. */
export type Transport = (request: HttpRequest) => Promise<Reply>;

// node:http and not fetch, whose first use costs about 40 ms in a process that starts several times per command.
export const directTransport: Transport = ({ verb, url, headers, body, signal, timeoutMs }) =>
  new Promise((resolve, reject) => {
    const client = url.protocol === "http:" ? http : https;
    const request = client.request(url, { method: verb, headers, signal, timeout: timeoutMs }, (response) => {
      const chunks: Buffer[] = [];
      response.on("data", (chunk: Buffer) => chunks.push(chunk));
      response.on("error", reject);
      response.on("end", () => {
        try {
          resolve(parseReply(response.statusCode ?? 0, Buffer.concat(chunks).toString()));
        } catch (cause) {
          reject(cause);
        }
      });
    });
    request.on("timeout", () => request.destroy(new Error(`no reply within ${timeoutMs} ms`)));
    request.on("error", reject);
    request.end(body);
  });

function parseReply(status: number, text: string): Reply {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    // Proxies and front ends answer errors in HTML.
  }
  if (isObject(body)) return { status, body };
  if (status < 300) throw new Error("the reply was cut off or is not JSON");
  return { status, body: {} };
}
