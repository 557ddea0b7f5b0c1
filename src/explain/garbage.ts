import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** V8 lets a heap grow to four times what it holds. This collects now, and keeps the heap close to that from here on. */
export function collectEagerly(): void {
  setFlagsFromString("--heap-growing-percent=20");
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}
