export interface MachineType {
  name: string;
  series: string;
  cpus: number;
  memoryMb: number;
  sharedCpu?: boolean;
  gpus?: { type: string; count: number };
  localSsds?: number;
}

interface Series {
  /** The first is what a VM gets unless it asks for a minimum. */
  platforms: string[];
  cpus: number[];
  /** Memory per CPU in MB: standard, highmem, highcpu. */
  memory: number[];
  custom?: boolean;
  bootDisk?: string;
}

const [HYPERDISK, BALANCED] = ["hyperdisk-balanced", "pd-balanced"];
const series: Record<string, Series> = {
  e2: { platforms: ["Intel Broadwell"], cpus: [2, 4, 8, 16, 32], memory: [4096, 8192, 1024], custom: true },
  n1: {
    platforms: ["Intel Haswell", "Intel Sandy Bridge", "Intel Ivy Bridge", "Intel Broadwell", "Intel Skylake"],
    cpus: [1, 2, 4, 8, 16, 32, 64, 96],
    memory: [3840, 6656, 921.6],
    custom: true,
  },
  n2: {
    platforms: ["Intel Cascade Lake", "Intel Ice Lake"],
    cpus: [2, 4, 8, 16, 32, 48, 64, 80, 96, 128],
    memory: [4096, 8192, 1024],
    custom: true,
  },
  n2d: {
    platforms: ["AMD Rome", "AMD Milan"],
    cpus: [2, 4, 8, 16, 32, 48, 64, 80, 96, 128, 224],
    memory: [4096, 8192, 1024],
    custom: true,
  },
  n4: {
    platforms: ["Intel Emerald Rapids"],
    cpus: [2, 4, 8, 16, 32, 48, 64, 80],
    memory: [4096, 8192, 2048],
    custom: true,
    bootDisk: HYPERDISK,
  },
  c2: { platforms: ["Intel Cascade Lake"], cpus: [4, 8, 16, 30, 60], memory: [4096] },
  c2d: { platforms: ["AMD Milan"], cpus: [2, 4, 8, 16, 32, 56, 112], memory: [4096, 8192, 2048] },
  c3: {
    platforms: ["Intel Sapphire Rapids"],
    cpus: [4, 8, 22, 44, 88, 176],
    memory: [4096, 8192, 2048],
    bootDisk: BALANCED,
  },
  c3d: {
    platforms: ["AMD Genoa"],
    cpus: [4, 8, 16, 30, 60, 90, 180, 360],
    memory: [4096, 8192, 2048],
    bootDisk: BALANCED,
  },
  c4: {
    platforms: ["Intel Emerald Rapids", "Intel Granite Rapids"],
    cpus: [2, 4, 8, 16, 32, 48, 96, 192],
    memory: [3840, 7936, 2048],
    bootDisk: HYPERDISK,
  },
  c4a: {
    platforms: ["Google Axion"],
    cpus: [1, 2, 4, 8, 16, 32, 48, 64, 72],
    memory: [4096, 8192, 2048],
    bootDisk: HYPERDISK,
  },
  t2d: { platforms: ["AMD Milan"], cpus: [1, 2, 4, 8, 16, 32, 48, 60], memory: [4096] },
  t2a: { platforms: ["Ampere Altra"], cpus: [1, 2, 4, 8, 16, 32, 48], memory: [4096] },
  a2: { platforms: ["Intel Cascade Lake"], cpus: [], memory: [] },
  a3: { platforms: ["Intel Sapphire Rapids"], cpus: [], memory: [], bootDisk: BALANCED },
  g2: { platforms: ["Intel Cascade Lake"], cpus: [], memory: [], bootDisk: BALANCED },
};

const shaped = (name: string, cpus: number, memoryMb: number, rest: Partial<MachineType> = {}): MachineType => ({
  name,
  series: name.replace(/-.*/, ""),
  cpus,
  memoryMb,
  ...rest,
});
const withLocalSsds = (prefix: string, counts: Record<number, number>) =>
  Object.entries(counts).map(([cpus, localSsds]) =>
    shaped(`${prefix}-${cpus}-lssd`, +cpus, +cpus * 4096, { localSsds }),
  );

export const machineTypes: MachineType[] = [
  ...Object.entries(series).flatMap(([prefix, { cpus, memory }]) =>
    memory.flatMap((perCpu, index) =>
      cpus.map((count) =>
        shaped(`${prefix}-${["standard", "highmem", "highcpu"][index]}-${count}`, count, Math.round(count * perCpu)),
      ),
    ),
  ),
  shaped("e2-micro", 2, 1024, { sharedCpu: true }),
  shaped("e2-small", 2, 2048, { sharedCpu: true }),
  shaped("e2-medium", 2, 4096, { sharedCpu: true }),
  shaped("f1-micro", 1, 614, { sharedCpu: true, series: "n1" }),
  shaped("g1-small", 1, 1740, { sharedCpu: true, series: "n1" }),
  ...withLocalSsds("c3-standard", { 4: 1, 8: 2, 22: 4, 44: 8, 88: 16, 176: 32 }),
  ...withLocalSsds("c3d-standard", { 8: 1, 16: 1, 30: 2, 60: 4, 90: 8, 180: 16, 360: 32 }),
  ...withLocalSsds("c4a-standard", { 4: 1, 8: 2, 16: 4, 32: 6 }),
  ...[1, 2, 4, 8].flatMap((count) => [
    shaped(`a2-highgpu-${count}g`, 12 * count, 87_040 * count, { gpus: { type: "nvidia-tesla-a100", count } }),
    shaped(`a2-ultragpu-${count}g`, 12 * count, 174_080 * count, {
      gpus: { type: "nvidia-a100-80gb", count },
      localSsds: count,
    }),
    shaped(`a3-highgpu-${count}g`, 26 * count, 239_616 * count, {
      gpus: { type: "nvidia-h100-80gb", count },
      localSsds: 2 * count,
    }),
  ]),
  ...Object.entries({ 4: 1, 8: 1, 12: 1, 16: 1, 24: 2, 32: 1, 48: 4, 96: 8 }).map(([cpus, count]) =>
    shaped(`g2-standard-${cpus}`, +cpus, +cpus * 4096, { gpus: { type: "nvidia-l4", count } }),
  ),
];
const byName = new Map(machineTypes.map((type) => [type.name, type]));

export function findMachineType(name: string): MachineType | undefined {
  const [, prefix = "n1", size, memory, extended] =
    /^(?:(\w+)-)?custom-(\d+|micro|small|medium)-(\d+)(-ext)?$/.exec(name) ?? [];
  if (!size) return byName.get(name);
  const sharedCpu = !/\d/.test(size);
  const [cpus, memoryMb] = [sharedCpu ? 2 : Number(size), Number(memory)];
  const fits =
    series[prefix]?.custom &&
    (!sharedCpu || prefix === "e2") &&
    (cpus % 2 === 0 || (cpus === 1 && prefix === "n1")) &&
    memoryMb % 256 === 0 &&
    cpus > 0 &&
    memoryMb >= cpus * 512 &&
    (extended || memoryMb <= cpus * 8192);
  return fits ? { name, series: prefix, cpus, memoryMb, ...(sharedCpu && { sharedCpu }) } : undefined;
}

/** A custom type with the shape of a predefined one reads back as that one. */
export function canonicalType(type: MachineType): MachineType {
  if (!type.name.includes("custom") || type.sharedCpu) return type;
  const twin = (other: MachineType) =>
    other.series === type.series && other.cpus === type.cpus && other.memoryMb === type.memoryMb && !other.sharedCpu;
  return machineTypes.find(twin) ?? type;
}

export const platformsOf = (type: MachineType) => series[type.series]?.platforms ?? [];
export const allPlatforms = [...new Set(Object.values(series).flatMap(({ platforms }) => platforms))];
export const bootDiskTypeOf = (type: MachineType) => series[type.series]?.bootDisk ?? "pd-standard";
