import {
  advising,
  type Difference,
  defer,
  equal,
  knownText,
  method,
  record,
  replace,
  wasImported,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import type { Instance } from "../../google/types.ts";
import { SCRIPT_KEY, type WithMetadata, wholeMetadata } from "../../parts/instance/metadata.ts";
import { isJsonObject } from "../../parts/instance/partner-metadata.ts";
import { recordOn, SWAP_KEY } from "../../parts/instance/swap-record.ts";
import type { VmChanges, VmWork } from "./fields.ts";

const setMetadata = method("setMetadata", "live", ({ address, later, path }: VmWork) => [
  vmCall(address, "setMetadata", {
    body: later(({ request, live }) => ({
      items: [
        ...(request.metadata?.items ?? []),
        ...(live.metadata?.items ?? []).filter(({ key }) => key === SWAP_KEY && recordOn(live)),
      ],
      fingerprint: live.metadata?.fingerprint,
    })),
    unknownAfter: [path("metadata_fingerprint")],
  }),
]);

/** The JSON merge patch that turns `held` into `wanted`. It leaves out what is equal, and has null for what goes. */
function mergePatch(held: unknown, wanted: unknown): unknown {
  if (!isJsonObject(held) || !isJsonObject(wanted)) return wanted;
  const [old, next] = [new Map(Object.entries(held)), new Map(Object.entries(wanted))];
  const changed = [...new Set([...old.keys(), ...next.keys()])].filter((key) => !equal(old.get(key), next.get(key)));
  return Object.fromEntries(changed.map((key) => [key, mergePatch(old.get(key), next.get(key) ?? null)]));
}

const patchPartnerMetadata = method("patchPartnerMetadata", "live", ({ address, later }: VmWork) => [
  vmCall(address, "patchPartnerMetadata", {
    body: later(({ live, request }) => ({
      partnerMetadata: mergePatch(live.partnerMetadata, request.partnerMetadata ?? {}) as Instance["partnerMetadata"],
    })),
  }),
]);

type MetadataChange = Difference<unknown, WithMetadata>;

const sameMetadata = ({ before, after }: MetadataChange) =>
  equal(wholeMetadata(before.owner), wholeMetadata(after.owner));
const scriptOf = (vm: WithMetadata) => knownText(vm.metadata_startup_script) || wholeMetadata(vm)[SCRIPT_KEY];
const sameScript = ({ before, after }: MetadataChange) =>
  equal(wholeMetadata(before.owner)[SCRIPT_KEY], scriptOf(after.owner));

const MOVED = "the same script only moves between `metadata` and `metadata_startup_script`";

/** State must follow the move at once, or a later drift of the script would look like an edit. */
const moving = (isMove: (change: MetadataChange) => boolean) => [
  when(`${MOVED} after an import`, (change: MetadataChange) => wasImported(change) && isMove(change), defer),
  when(MOVED, isMove, record),
];

export const metadataChanges: VmChanges<keyof WithMetadata | "partner_metadata"> = {
  partner_metadata: patchPartnerMetadata,
  metadata: [...moving(sameMetadata), setMetadata],
  metadata_startup_script: [
    ...moving(sameScript),
    when("the VM was imported, so that an edit cannot be told from drift", wasImported, setMetadata),
    when("it is removed", ({ to }) => knownText(to) === "", setMetadata),
    advising(
      replace,
      `To change the script without replacing the VM, use metadata["${SCRIPT_KEY}"], which changes live.`,
    ),
  ],
};
