// Narrows an object's values to the mount whose methods are to build calls from them.
import { mappingOf } from "../codec.ts";
import type { Fields } from "../declare/field.ts";
import type { Change } from "../declare/method.ts";
import { fieldsOf, pathsIn } from "../declare/state.ts";
import type { SwapWork } from "../declare/swap.ts";
import type { Later, Sending, Work } from "../declare/work.ts";
import { rootScope, type Scope, type World } from "../scope.ts";
import { type Attributes, asObject, at, isNamed, type JsonObject, type Path, showPath, startsWith } from "../value.ts";

/** The work on a whole object. */
export interface ObjectWork {
  fields: Fields;
  address: string;
  have: Attributes;
  want: Attributes;
  world: World;
  declares(path: Path): boolean;
  written?: Attributes;
  /** The object in the API's form, which only an apply has. */
  api?: Pick<Sending, "live" | "current" | "request">;
  /** Set if the steps are to include those of a swap, or of the way back from an unfinished one. */
  swap?: Pick<SwapWork, "live" | "found" | "isFinal" | "isManaged">;
}

/** Where a request has the block at `path`, where a read has it, and where a read has the block around that. */
function apiPathsOf(fields: Fields, path: Path): Record<"sent" | "read" | "parent", Path> {
  let [inside, sent, read, parent]: [Fields, Path, Path, Path] = [fields, [], [], []];
  for (const step of path) {
    if (typeof step === "number" || isNamed(step)) {
      [sent, read] = [
        [...sent, step],
        [...read, step],
      ];
      continue;
    }
    const field = inside[step];
    const mapping = field && mappingOf(step, field);
    const place = [mapping?.read, mapping?.write].find((one) => typeof one === "string");
    if (place === undefined || !field || !("fields" in field.kind)) {
      throw new Error(`${showPath(path)} is mounted, so the api of ${step} must be a path`);
    }
    const steps = place.split(".").filter(Boolean);
    parent = [...read, ...(mapping?.source?.slice(0, -1) ?? [])];
    [inside, sent, read] = [field.kind.fields, [...sent, ...steps], [...read, ...(mapping?.source ?? steps)]];
  }
  return { sent, read, parent };
}

function sendingAt({ fields, api }: ObjectWork, mount: Path): Sending | undefined {
  if (!api) return undefined;
  const { sent, read, parent } = apiPathsOf(fields, mount);
  const narrow = (whole: JsonObject, path: Path) => asObject(at(whole, ...path));
  return {
    live: narrow(api.live, read),
    current: narrow(api.current, sent),
    request: narrow(api.request, sent),
    parent: narrow(api.live, parent),
  };
}

/** The work at the mount that `changes` share. Without any, it is that of the whole object. */
export function workFor(whole: ObjectWork, changes: readonly Change[] = []): Work {
  const { address, world, declares } = whole;
  const [first] = changes;
  const mount = first?.after.mount ?? [];
  const siteIn = (root: Attributes, inner: Scope = rootScope(world, root)) => ({
    ...inner,
    path: pathsIn<Attributes>(mount)(...([] as Path as [string])),
    owner: fieldsOf(at(root, ...mount) as Attributes | undefined),
  });
  const [before, after] = [siteIn(whole.have, first?.before), siteIn(whole.want, first?.after)];
  const sending = sendingAt(whole, mount);
  return {
    address,
    have: before.owner,
    want: after.owner,
    before,
    after,
    path: pathsIn<Attributes>(mount),
    declares,
    written: (path) => at(whole.written, ...path),
    changes: (path) => changes.some((change) => startsWith(change.path, path)),
    later: <T>(build: (api: Sending) => T) => (sending && build(sending)) as Later<T>,
  };
}
