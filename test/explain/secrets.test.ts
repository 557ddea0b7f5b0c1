import { expect, test } from "vitest";
import { Secrets } from "../../src/explain/secrets.ts";

test.each([
  [["Tr0ub4dor3xyz"], "mysql -uroot -pTr0ub4dor3xyz", "mysql -uroot -p#"],
  [["Tr0ub4dor3xyz"], '"a\\nTr0ub4dor3xyz"', '"a\\n#"'],
  [["abc"], '"a\\nabc" abcd xabc', '"a\\n#" abcd xabc'],
  [["pa<ss>&word99"], '{"p":"pa\\u003css\\u003e\\u0026word99"}', '{"p":"#"}'],
  [['pa<ss"word99'], JSON.stringify('"pa\\u003css\\"word99"'), '"\\"#\\""'],
  [["pa ss/word~*9"], "?p=pa+ss%2Fword~%2A9&q", "?p=#&q"],
  [["!@$%^&*()"], "x!@$%^&*()y", "x#y"],
  [["!?", "-", " "], "a !? e2-small", "a # e2-small"],
  [["abcdefgh12", "gh12345678"], "abcdefgh12345678.", "#."],
  [["!hush!"], "HUSH", "#"],
])("%j in %s", (secrets, text, expected) => {
  const own = new Secrets(secrets);
  for (const each of [own, new Secrets(["other"], own)]) {
    expect(each.hide(text)).toBe(expected.replaceAll("#", "(sensitive)"));
  }
});
