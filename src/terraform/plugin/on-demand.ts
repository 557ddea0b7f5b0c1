// A command's first start only asks for the schema, and should not wait for the rest of the provider to load.
import { once } from "../../core/once.ts";
import type { Log } from "../log.ts";
import { NO_SUCH_METHOD, type Service, STATUS, StatusError, type Streamer } from "./grpc.ts";
import type { Plugin } from "./serve.ts";

/** Serves `ready` at once. The first call of any other method under `prefix` loads the plugin that has it. */
export function onDemand(ready: Service, prefix: string, load: () => Promise<Plugin>, log: Log): Plugin {
  let loaded: Plugin | undefined;
  let isCancelled = false;
  const plugin = once(async () => {
    loaded = await load();
    if (isCancelled) loaded.cancel();
    return loaded;
  });
  const methodAt =
    (path: string): Streamer =>
    async (request, send, hangUp) => {
      const { service, fallback } = await plugin();
      const unary = service.get(path);
      if (unary) return send(await unary(request));
      const streamer = fallback?.(path);
      if (!streamer) throw new StatusError(STATUS.unimplemented, NO_SUCH_METHOD);
      return streamer(request, send, hangUp);
    };
  return {
    service: ready,
    fallback: (path) => (path.startsWith(prefix) ? methodAt(path) : undefined),
    cancel() {
      isCancelled = true;
      loaded?.cancel();
    },
    close: async () => loaded?.close?.(),
    log,
  };
}
