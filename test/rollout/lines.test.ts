import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextCall } from "node:timers/promises";
import { expect } from "vitest";
import { openBoard, openLines } from "../../src/provider/board.ts";
import { test } from "../support/index.ts";

test("a reader of a run's lines makes no file, and gets each line once, when it is whole", ({ direct }) => {
  const folder = join(direct.journalDir, "runs");
  const [writer, reader] = [openLines<string>(folder, "notes"), openLines<string>(folder, "notes")];
  const news = () => reader.news().map(({ body }) => body);
  expect([news(), existsSync(folder)]).toEqual([[], false]);
  writer.append("a");
  expect([news(), news()]).toEqual([["a"], []]);
  reader.append("b");
  writer.append("c");
  const file = join(folder, readdirSync(folder)[0]);
  appendFileSync(file, '{"body":');
  expect(news()).toEqual(["b", "c"]);
  appendFileSync(file, '"d"}\n');
  expect(news()).toEqual(["d"]);
});

test("the board shows another process's bulletin after each post, and to each later call", async ({ direct }) => {
  const folder = join(direct.journalDir, "runs");
  const board = openBoard(folder);
  board.post({ stays: "ours" });
  const postAsOther = (stays: string) => {
    const line = { from: process.ppid, at: Date.now(), body: { stays } };
    appendFileSync(join(folder, readdirSync(folder)[0]), `${JSON.stringify(line)}\n`);
  };
  expect(board.news()).toEqual([]);
  postAsOther("a");
  board.post({ stays: "ours" });
  expect(board.news()).toEqual([{ stays: "a" }]);
  postAsOther("b");
  await nextCall();
  expect(board.news()).toEqual([{ stays: "b" }]);
});
