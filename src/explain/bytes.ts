/// <reference lib="es2024.arraybuffer" />
// Bytes whose memory can be given back at once. That of a plain buffer stays until the collector next runs.

export type Bytes = Uint8Array<ArrayBuffer>;

/** It is empty, and its length follows what is appended. */
export const growableTo = (limit: number): Bytes => new Uint8Array(new ArrayBuffer(0, { maxByteLength: limit }));

/** False if the chunk would take them beyond their limit. */
export function append(bytes: Bytes, chunk: Uint8Array): boolean {
  const { buffer, length } = bytes;
  if (length + chunk.length > buffer.maxByteLength) return false;
  buffer.resize(length + chunk.length);
  bytes.set(chunk, length);
  return true;
}

/** Empties them, if they are growable. */
export function release({ buffer }: Bytes): void {
  if (buffer.resizable) buffer.resize(0);
}
