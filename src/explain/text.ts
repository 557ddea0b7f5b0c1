// From bytes to text, with at most two copies of the input at a time.
import { append, type Bytes, growableTo, release } from "./bytes.ts";

export const decode = (bytes: Uint8Array): string => decoderFor(bytes).decode(bytes).trim();

/** JSON starts with an ASCII character, so UTF-16 shows even without a byte-order mark. */
function decoderFor([first, second]: Uint8Array) {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return new TextDecoder("utf-16le");
  return new TextDecoder((first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? "utf-16be" : "utf-8");
}

/** Text that means the same as JSON. It releases the bytes, to make room for what is parsed from it. */
export function takeJsonText(bytes: Bytes): string {
  // With more escapes than fit into this, two bytes a character are hardly worse.
  const narrow = growableTo(Math.ceil(bytes.length * 1.25));
  const isNarrow = narrowInto(narrow, bytes);
  const [kept, spare] = isNarrow ? [narrow, bytes] : [bytes, narrow];
  release(spare);
  const text = isNarrow ? Buffer.from(narrow.buffer).toString("latin1").trim() : decode(bytes);
  release(kept);
  return text;
}

export const PIECE_BYTES = 2 ** 16;
const WIDE = /[\u0100-\uffff]/g;
/** An escape means something else after a backslash, and for a space that is to be trimmed. */
const UNESCAPABLE = /\\[\u0100-\uffff]|(?=\s)[\u0100-\uffff]/;

const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One character beyond Latin-1, such as a dash, makes V8 double the size of a whole text. So those become escapes. */
function narrowInto(narrow: Bytes, bytes: Bytes): boolean {
  const decoder = decoderFor(bytes);
  let last = "";
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const end = start + PIECE_BYTES;
    const piece = decoder.decode(bytes.subarray(start, end), { stream: end < bytes.length });
    if (UNESCAPABLE.test(last + piece)) return false;
    if (!append(narrow, Buffer.from(piece.replace(WIDE, escaped), "latin1"))) return false;
    last = piece.slice(-1);
  }
  return true;
}
