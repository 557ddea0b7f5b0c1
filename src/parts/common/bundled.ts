import {
  blocksOf,
  type Difference,
  fieldsOf,
  ignore,
  isEmpty,
  isUnknown,
  type Maybe,
  type Method,
  type Site,
  UNKNOWN,
  when,
} from "../../core/declare/index.ts";
import { lookUp } from "../../google/kinds/link.ts";
import type { compute } from "../../google/types.ts";

/** A config cannot take away hardware that the machine type brings. `typeOf` gives the planned type's path. */
export function keepingBundled<Owner, Context>(
  hardware: "accelerators" | "bundledLocalSsds",
  typeOf: (site: Site<Owner, Context>) => string,
): Method<unknown, Difference<unknown, Owner, Context>> {
  const holds = ({ to, after }: Difference<unknown, Owner, Context>) =>
    isEmpty(to) && !isEmpty(lookUp<compute.Schema$MachineType>(typeOf(after), after)?.[hardware]);
  return when("it is removed, but the machine type comes with it", holds, ignore);
}

/** A count of zero means no GPU, so an unknown count leaves the number of entries unknown. */
export function withoutZeroCounts<Gpu extends { count: Maybe<number> }>(gpus: Maybe<readonly Maybe<Gpu>[]>) {
  if (gpus == null || isUnknown(gpus)) return gpus;
  if (blocksOf<Gpu>(gpus).some(({ count }) => isUnknown(count))) return UNKNOWN;
  return gpus.filter((gpu) => fieldsOf<Gpu>(gpu).count !== 0);
}
