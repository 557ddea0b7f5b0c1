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
import { SCRIPT_KEY, type WithMetadata, wholeMetadata } from "../../parts/instance/metadata.ts";
import type { VmChanges, VmWork } from "./fields.ts";

const setMetadata = method("setMetadata", "live", ({ address, later, path }: VmWork) => [
  vmCall(address, "setMetadata", {
    body: later(({ request, live }) => ({
      items: request.metadata?.items ?? [],
      fingerprint: live.metadata?.fingerprint,
    })),
    unknownAfter: [path("metadata_fingerprint")],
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

export const metadataChanges: VmChanges<keyof WithMetadata> = {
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
