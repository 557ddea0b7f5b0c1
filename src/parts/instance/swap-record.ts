// A boot disk swap under way is recorded in the VM's own metadata, so that any machine can finish or undo it.
import { asText, InputError } from "../../core/declare/index.ts";
import { parseReference } from "../../google/kinds/link.ts";
import type { AttachedDisk, Instance } from "../../google/types.ts";

export const SWAP_KEY = "steady-swap";
const VERSION = 1;

export interface SwapRecord {
  /** How the disk to go back to was attached. `diskId` tells it from a later one of its name. */
  fallback: Pick<AttachedDisk, "deviceName" | "autoDelete" | "mode" | "interface"> & { source: string; diskId: string };
  made: MadeDisk[];
  /** Where the operation log cannot tell who stopped the VM, this says that the swap owes it a start. */
  wasRunning?: boolean;
}

/** A disk that a swap has made, or is about to. */
export interface MadeDisk {
  source: string;
  /** A hash of what the config asked for. */
  spec: string;
  /** The VM has run on it while no apply was watching, so it may hold data. */
  hasServed?: boolean;
}

export const storeRecord = (vm: Instance, record: SwapRecord): string =>
  JSON.stringify({ version: VERSION, instanceId: vm.id, ...record });

const isDiskPath = (source: unknown) =>
  /^projects\//.test(asText(source)) && parseReference(asText(source))?.collection === "disks";

function parse(text: string): Partial<SwapRecord & { version: unknown; instanceId: unknown }> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** A value that is not this VM's record, such as a copy from another VM, is ordinary metadata. */
export function recordOn(vm: Instance | undefined): SwapRecord | undefined {
  const text = vm?.metadata?.items?.find(({ key }) => key === SWAP_KEY)?.value;
  if (!vm || !text) return undefined;
  const { version, instanceId, fallback, made, wasRunning } = parse(text);
  if (instanceId !== vm.id) return undefined;
  if (version !== VERSION) {
    throw new InputError(
      `Cannot read the unfinished boot disk swap of VM "${vm.name}"`,
      `Its metadata ${SWAP_KEY} has format version ${JSON.stringify(version)}, and this release reads version ${VERSION}. Upgrade Steady.`,
    );
  }
  const isWhole =
    fallback && isDiskPath(fallback.source) && Array.isArray(made) && made.every((one) => isDiskPath(one?.source));
  return isWhole ? { fallback, made, wasRunning: wasRunning === true } : undefined;
}
