// The sample provider as a process. An operation ends on SIGUSR2, so that a test decides how long work is under way.
import { serve } from "../../src/terraform/plugin/serve.ts";
import { sampleProvider } from "./sample.ts";

const wait = (signal) =>
  new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    process.once("SIGUSR2", () => {
      console.error("finished");
      resolve(undefined);
    });
    console.error(`working ${process.pid}`);
  });
const { service, session } = sampleProvider({ wait });
void serve({ service, cancel: () => session.cancel(), log: (_, line) => console.error(line) }, process.env);
