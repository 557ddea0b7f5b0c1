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
  /** Memory is rounded down to a GB. */
  wholeGb?: boolean;
  custom?: boolean;
  bootDisk?: string;
}

const [HYPERDISK, BALANCED] = ["hyperdisk-balanced", "pd-balanced"];
/** A series whose types are listed one by one. */
const irregular = (platform: string, bootDisk?: string) => ({ platforms: [platform], cpus: [], memory: [], bootDisk });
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
  n4a: {
    platforms: ["Google Axion"],
    cpus: [1, 2, 4, 8, 16, 32, 48, 64],
    memory: [4096, 8192, 2048],
    custom: true,
    bootDisk: HYPERDISK,
  },
  n4d: {
    platforms: ["AMD Turin"],
    cpus: [2, 4, 8, 16, 32, 48, 64, 80, 96],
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
    cpus: [2, 4, 8, 16, 24, 32, 48, 96, 144, 192, 288],
    memory: [3840, 7936, 2048],
    wholeGb: true,
    bootDisk: HYPERDISK,
  },
  c4a: {
    platforms: ["Google Axion"],
    cpus: [1, 2, 4, 8, 16, 32, 48, 64, 72],
    memory: [4096, 8192, 2048],
    bootDisk: HYPERDISK,
  },
  c4d: {
    platforms: ["AMD Turin"],
    cpus: [2, 4, 8, 16, 32, 48, 64, 96, 192, 384],
    memory: [3968, 8064, 1920],
    wholeGb: true,
    bootDisk: HYPERDISK,
  },
  h3: { platforms: ["Intel Sapphire Rapids"], cpus: [88], memory: [4096], bootDisk: BALANCED },
  h4d: { platforms: ["AMD Turin"], cpus: [192], memory: [3840, 7936], bootDisk: HYPERDISK },
  t2d: { platforms: ["AMD Milan"], cpus: [1, 2, 4, 8, 16, 32, 48, 60], memory: [4096] },
  t2a: { platforms: ["Ampere Altra"], cpus: [1, 2, 4, 8, 16, 32, 48], memory: [4096] },
  a2: { platforms: ["Intel Cascade Lake"], cpus: [], memory: [] },
  a3: { platforms: ["Intel Sapphire Rapids"], cpus: [], memory: [], bootDisk: BALANCED },
  g2: { platforms: ["Intel Cascade Lake"], cpus: [], memory: [], bootDisk: BALANCED },
  a4: irregular("Intel Emerald Rapids", HYPERDISK),
  a4x: irregular("NVIDIA Grace", HYPERDISK),
  g4: irregular("AMD Turin", HYPERDISK),
  m1: irregular("Intel Skylake"),
  m2: irregular("Intel Cascade Lake"),
  m3: irregular("Intel Ice Lake", BALANCED),
  m4: irregular("Intel Emerald Rapids", HYPERDISK),
  z3: irregular("Intel Sapphire Rapids", BALANCED),
};

const shaped = (name: string, cpus: number, memoryMb: number, rest: Partial<MachineType> = {}): MachineType => ({
  name,
  series: name.replace(/-.*/, ""),
  cpus,
  memoryMb,
  ...rest,
});
const withLocalSsds = (prefix: string, counts: Record<number, number>, perCpu = 4096, suffix = "lssd") =>
  Object.entries(counts).map(([cpus, localSsds]) =>
    shaped(`${prefix}-${cpus}-${suffix}`, +cpus, +cpus * perCpu, { localSsds }),
  );
/** From the GB of memory for each count of CPUs. */
const sized = (prefix: string, memory: Record<number, number>) =>
  Object.entries(memory).map(([cpus, gb]) => shaped(`${prefix}-${cpus}`, +cpus, Math.round(gb * 1024)));
const withGpus = (name: string, cpus: number, gb: number, type: string, count: number, localSsds?: number) =>
  shaped(name, cpus, gb * 1024, { gpus: { type, count }, localSsds });
const rounded = (mb: number, wholeGb = false) => (wholeGb ? Math.floor(mb / 1024) * 1024 : Math.round(mb));
const C4_SSDS = { 4: 1, 8: 1, 16: 2, 24: 4, 32: 5, 48: 8, 96: 16, 144: 24, 192: 32, 288: 48 };
const C4A_SSDS = { 4: 1, 8: 2, 16: 4, 32: 6, 48: 10, 64: 14, 72: 16 };
const C4D_SSDS = { 8: 1, 16: 1, 32: 2, 48: 4, 64: 6, 96: 8, 192: 16, 384: 32 };

export const machineTypes: MachineType[] = [
  ...Object.entries(series).flatMap(([prefix, { cpus, memory, wholeGb }]) =>
    memory.flatMap((perCpu, index) =>
      cpus.map((count) =>
        shaped(
          `${prefix}-${["standard", "highmem", "highcpu"][index]}-${count}`,
          count,
          rounded(count * perCpu, wholeGb),
        ),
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
  ...withLocalSsds("c4-standard", C4_SSDS, 3840),
  ...withLocalSsds("c4-highmem", C4_SSDS, 7936),
  ...withLocalSsds("c4a-standard", C4A_SSDS),
  ...withLocalSsds("c4a-highmem", C4A_SSDS, 8192),
  ...withLocalSsds("c4d-standard", C4D_SSDS, 3968),
  ...withLocalSsds("c4d-highmem", C4D_SSDS, 8064),
  ...withLocalSsds("h4d-highmem", { 192: 10 }, 7936),
  ...withLocalSsds("z3-highmem", { 14: 1, 22: 2, 44: 3, 88: 6, 176: 12 }, 8192, "standardlssd"),
  ...withLocalSsds("z3-highmem", { 8: 1, 16: 2, 22: 3, 32: 4, 44: 6, 88: 12 }, 8192, "highlssd"),
  ...sized("m1-megamem", { 96: 1433.6 }),
  ...sized("m1-ultramem", { 40: 961, 80: 1922, 160: 3844 }),
  ...sized("m2-megamem", { 416: 5888 }),
  ...sized("m2-hypermem", { 416: 8832 }),
  ...sized("m2-ultramem", { 208: 5888, 416: 11_776 }),
  ...sized("m3-megamem", { 64: 976, 128: 1952 }),
  ...sized("m3-ultramem", { 32: 976, 64: 1952, 128: 3904 }),
  ...sized("m4-hypermem", { 16: 248, 32: 496, 64: 992 }),
  ...sized("m4-megamem", { 28: 372, 56: 744, 112: 1488, 224: 2976 }),
  ...sized("m4-ultramem", { 56: 1488, 112: 2976, 224: 5952 }),
  withGpus("a2-megagpu-16g", 96, 1360, "nvidia-tesla-a100", 16),
  withGpus("a3-edgegpu-8g", 208, 1872, "nvidia-h100-80gb", 8, 16),
  withGpus("a3-megagpu-8g", 208, 1872, "nvidia-h100-mega-80gb", 8, 16),
  withGpus("a3-ultragpu-8g", 224, 2952, "nvidia-h200-141gb", 8, 32),
  withGpus("a4-highgpu-8g", 224, 3968, "nvidia-b200", 8, 32),
  withGpus("a4x-highgpu-4g", 140, 884, "nvidia-gb200", 4, 4),
  ...[1, 2, 4, 8].map((count) =>
    withGpus(`g4-standard-${48 * count}`, 48 * count, 180 * count, "nvidia-rtx-pro-6000", count),
  ),
  // TPU hosts, for node pools.
  shaped("ct4p-hightpu-4t", 240, 407 * 1024),
  shaped("ct5lp-hightpu-1t", 24, 48 * 1024),
  shaped("ct5lp-hightpu-4t", 112, 192 * 1024),
  shaped("ct5lp-hightpu-8t", 224, 384 * 1024),
  shaped("ct5p-hightpu-4t", 208, 448 * 1024),
  shaped("ct6e-standard-1t", 44, 176 * 1024),
  shaped("ct6e-standard-4t", 180, 720 * 1024),
  shaped("ct6e-standard-8t", 360, 1440 * 1024),
  shaped("tpu7x-standard-4t", 224, 960 * 1024),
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
export const architectureOf = (type: MachineType) =>
  /Axion|Ampere|Grace/.test(platformsOf(type)[0] ?? "") ? "ARM64" : "X86_64";
export const allPlatforms = [...new Set(Object.values(series).flatMap(({ platforms }) => platforms))];
export const bootDiskTypeOf = (type: MachineType) => series[type.series]?.bootDisk ?? "pd-standard";
