import { InvalidArgumentError } from "commander";

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Expected a number from 0 to 65535.");
  return Number(text);
}

// An unset shell variable must not stand for the current folder.
export function folder(text: string): string {
  if (text === "") throw new InvalidArgumentError("Expected a folder.");
  return text;
}

export const each = (value: string, earlier: string[] = []) => [...earlier, value];
