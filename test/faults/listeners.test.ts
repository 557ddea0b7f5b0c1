import { expect, onTestFinished, test, vi } from "vitest";
import { READ_LIMIT, Task } from "../../src/core/run/task.ts";

test("many tasks, each with many waits, put no warning on stderr", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  const runtime = { signal: new AbortController().signal } as never;
  const many = (work) => Promise.all(Array.from({ length: 20 }, work));
  await many(() => Task.run(runtime, READ_LIMIT, true, (task) => many(() => task.sleep(0))));
  expect(warn).not.toHaveBeenCalled();
});
