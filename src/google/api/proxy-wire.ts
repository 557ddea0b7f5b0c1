// A module of its own, so that undici is loaded only where a proxy applies.
import { type Dispatcher, ProxyAgent } from "undici";
import { messageOf } from "../../core/diagnostic.ts";
import type { Wire } from "./transport.ts";

export function proxyWire(proxy: URL): Wire {
  // The transport has the only timer. Plain HTTP is forwarded, since many proxies tunnel only to port 443.
  const agent = new ProxyAgent({ uri: proxy.href, proxyTunnel: false, headersTimeout: 0, bodyTimeout: 0 });
  return ({ verb, url, headers, body }, listener) => {
    let control: Dispatcher.DispatchController | undefined;
    let dropped = false;
    const drop = () => {
      dropped = true;
      control?.abort(new Error("dropped"));
    };
    agent.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: verb, headers, body },
      {
        onRequestStart(controller) {
          control = controller;
          if (dropped) drop();
          else listener.connected();
        },
        onResponseStart: (_, status, received) => listener.head(status, received),
        onResponseData: (_, chunk) => listener.data(chunk),
        onResponseEnd: listener.end,
        onResponseError: (_, cause) => listener.fail(`${messageOf(cause)} (through the proxy ${proxy.host})`),
      },
    );
    return drop;
  };
}
