import fc from "fast-check";
import { expect, test } from "vitest";
import { append, growableTo } from "../../src/explain/bytes.ts";
import { decode, PIECE_BYTES, takeJsonText } from "../../src/explain/text.ts";

function grown(chunk: Uint8Array) {
  const bytes = growableTo(chunk.length);
  append(bytes, chunk);
  return bytes;
}

function meaningOf(text: string) {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return "not JSON";
  }
}

const FILLER = "x".repeat(200);

test("bytes grow up to their limit, and no further", () => {
  const bytes = growableTo(3);
  expect([[1, 2], [3, 4], [5]].map((chunk) => append(bytes, Uint8Array.from(chunk)))).toEqual([true, false, true]);
  expect([...bytes]).toEqual([1, 2, 5]);
});

test.each([
  ["a few wide characters become escapes", `["é—😀${FILLER}"]`, `["é\\u2014\\ud83d\\ude00${FILLER}"]`],
  ["many stay as they are", '["計画計画"]', '["計画計画"]'],
  ["one after a backslash stays", `["\\—${FILLER}"]`, `["\\—${FILLER}"]`],
  ["wide spaces at the ends go", `\ufeff\ufeff["${FILLER}"]\u2028`, `["${FILLER}"]`],
])("%s, and the bytes are released", (_, given, text) => {
  const bytes = grown(Buffer.from(given));
  expect([takeJsonText(bytes), bytes.length]).toEqual([text, 0]);
});

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(text, "utf16le").swap16(),
];

test("the text means what the bytes do, whatever lies across two pieces", () => {
  const parts = fc.array(fc.constantFrom("\\", "\\\\", "é", "—", "😀", "\ufeff", "\ud83d", "n"), { maxLength: 6 });
  const broken = fc.array(fc.constantFrom(0x80, 0xd8, 0xe2, 0xf0, 0x9f), { maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(...ENCODINGS), parts, broken, fc.nat(8), (encode, middle, noise, shift) => {
      const width = encode("xx").length - encode("x").length;
      const bytes = encode(`["${"x".repeat(PIECE_BYTES / width - 2 - shift)}${middle.join("")}${FILLER}"]`);
      bytes.set(noise, PIECE_BYTES - 1);
      expect(meaningOf(takeJsonText(grown(bytes)))).toEqual(meaningOf(decode(bytes)));
    }),
    { numRuns: 200 },
  );
});

test("a backslash at the end of a piece does not make an escape of the next one's first character", () => {
  const bytes = Buffer.from(`["${"x".repeat(PIECE_BYTES - 3)}\\—"]`);
  expect(meaningOf(takeJsonText(grown(bytes)))).toBe("not JSON");
});
