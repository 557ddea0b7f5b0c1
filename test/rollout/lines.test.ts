import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openLines } from "../../src/provider/board.ts";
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
