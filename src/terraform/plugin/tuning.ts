// V8's defaults suit a server that runs for days. In a large plan its optimising compiler took a quarter of the CPU,
// mostly for code that ends before it has paid, and most of the heap was garbage.

/** All are mere budgets. V8 prints an error for one that it does not know, and ignores those after it. */
export const V8_FLAGS = [
  "--max-inlined-bytecode-size-cumulative=100",
  "--semi-space-growth-factor=1",
  "--heap-growing-percent=30",
  // It puts the optimising of a function off. Later releases have no such flag.
  ...(process.versions.node.startsWith("20.") ? ["--interrupt-budget=300000"] : []),
];
/** On the command line, or before Node has loaded its own modules, a flag would void their compile cache. */
const CALLS_BEFORE = 50;

/** Gives a function to call for each request. A short run is left as it is. */
export function v8Tuner(): () => void {
  let calls = 0;
  return () => {
    if (++calls === CALLS_BEFORE) void import("node:v8").then((v8) => v8.setFlagsFromString(V8_FLAGS.join(" ")));
  };
}
