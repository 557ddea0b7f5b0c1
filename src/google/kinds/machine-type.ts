import { lastSegment } from "../place.ts";
import { catalogued, type LinkKind } from "./link.ts";

/** MB per vCPU of the predefined types, in the series that also have custom ones. */
const MEMORY_PER_CPU: Record<string, Record<string, number>> = {
  n1: { standard: 3840, highmem: 6656 },
  n2: { standard: 4096, highmem: 8192, highcpu: 1024 },
  n2d: { standard: 4096, highmem: 8192, highcpu: 1024 },
  e2: { standard: 4096, highmem: 8192, highcpu: 1024 },
  n4: { standard: 4096, highmem: 8192, highcpu: 2048 },
  n4d: { standard: 4096, highmem: 8192, highcpu: 2048 },
};

/** One spelling for each shape: the API reports a custom type under the predefined name, if there is one. */
export function machineShape(name: string): string {
  if (name.startsWith("custom-")) return `n1-${name}`;
  const [, series = "", size = "", cpus] = /^(\w+)-(standard|highmem|highcpu)-(\d+)$/.exec(name) ?? [];
  const memory = Object.hasOwn(MEMORY_PER_CPU, series) ? MEMORY_PER_CPU[series]?.[size] : undefined;
  return memory ? `${series}-custom-${cpus}-${memory * Number(cpus)}` : name;
}

/** Such as n2d. */
export const seriesOf = (type: string): string => machineShape(lastSegment(type)).replace(/-.*/, "");

export const machineType: LinkKind = {
  ...catalogued("machineTypes"),
  spelling: "A name or a link. A custom type equals the predefined type of the same shape.",
  canonical: (value) => machineShape(lastSegment(value)),
};
