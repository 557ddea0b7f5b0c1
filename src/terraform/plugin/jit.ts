// In a large plan, V8's optimising compiler took a quarter of the CPU, mostly for code that ends before it has paid.

/** Both are mere budgets: optimise a function later, and inline less into it. */
const FLAGS = "--interrupt-budget=300000 --max-inlined-bytecode-size-cumulative=100";
/** On the command line, or before Node has loaded its own modules, a flag would void their compile cache. */
const CALLS_BEFORE = 50;

/** Gives a function to call for each request. A short run is left as it is. */
export function jitTuner(): () => void {
  let calls = 0;
  return () => {
    if (++calls === CALLS_BEFORE) void import("node:v8").then(({ setFlagsFromString }) => setFlagsFromString(FLAGS));
  };
}
