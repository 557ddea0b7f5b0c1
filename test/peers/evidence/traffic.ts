import type { Emulator, EmulatorOptions } from "../../../src/emulator/index.ts";
import { replyProblems, requestProblems } from "./discovery.ts";

type Start = (options?: EmulatorOptions) => Promise<Emulator>;

/** No request can store a fraction there. A test does, so that its health checks are quick. */
const QUICK_CHECK =
  /ealthChecks\.\w+ reply\.(items\[\]\.)?(checkIntervalSec|timeoutSec): expected integer, got \d+\.\d+$/;

/** What passed through the emulators that it watches, and where that departs from Discovery. */
class Traffic {
  readonly problems = new Set<string>();
  /** The methods that Steady called. */
  readonly methods = new Set<string>();

  watching(start: Start): Start {
    return async (options = {}) => {
      // A seeded object comes back as it was given, with any beta fields.
      let seeded = Boolean(options.seedFiles?.length);
      const emulator = await start({
        ...options,
        onCall: (call) => {
          const fromSteady = call.headers["user-agent"]?.startsWith("steady-");
          if (fromSteady) this.methods.add(call.id);
          const found = [...(fromSteady ? requestProblems(call) : []), ...(seeded ? [] : replyProblems(call))];
          for (const problem of found) if (!QUICK_CHECK.test(problem)) this.problems.add(problem);
          options.onCall?.(call);
        },
      });
      const { seed } = emulator;
      emulator.seed = (objects) => {
        seeded = true;
        seed(objects);
      };
      return emulator;
    };
  }
}

/** That of the test file that is running. */
export const traffic = new Traffic();
