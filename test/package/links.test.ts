import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, FENCED, page, section } from "./markdown.ts";

const docs = readdirSync(join(CHECKOUT, "docs"), { recursive: true, encoding: "utf8" });
const PAGES = ["README.md", ...docs.filter((name) => name.endsWith(".md")).map((name) => join("docs", name))];

const prose = (path: string) => page(path).replace(FENCED, "");
const linksIn = (text: string) => text.replace(/`[^`\n]*`/g, "").match(/(?<=\]\(|^\[[^\]\n]+\]: +)[^\s)]+/gm) ?? [];

/** As GitHub makes them from the headings. */
const anchorsOf = (path: string) =>
  (prose(path).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves(link: string, from: string): boolean {
  const [file, anchor] = decodeURI(link).split("#");
  const target = file ? join(dirname(from), file) : from;
  if (target.startsWith("..") || !existsSync(join(CHECKOUT, target))) return false;
  return anchor === undefined || !target.endsWith(".md") || anchorsOf(target).includes(anchor);
}

test("every relative link in the README and docs/ leads to a file, and to a heading if it names one", () => {
  const links = PAGES.flatMap((from) => linksIn(prose(from)).map((link) => ({ from, link })));
  const relative = links.filter(({ link }) => !/^[a-z]+:/.test(link));
  expect(relative).toContainEqual({ from: "README.md", link: "docs/explain.md#in-ci" });
  expect(
    relative.filter(({ link, from }) => !resolves(link, from)).map(({ from, link }) => `${from}: ${link}`),
  ).toEqual([]);
});

test("the README's table lists every page of docs/", () => {
  const listed = linksIn(section("README.md", "Documentation")).map((link) => link.replace(/\/README.md$/, ""));
  const pages = readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`);
  expect(listed).toEqual(expect.arrayContaining(pages));
});
