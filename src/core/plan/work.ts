// Narrows an object's values to the mount whose methods are to build calls from them.
import { mappingOf } from "../codec.ts";
import type { Fields } from "../declare/field.ts";
import type { Change } from "../declare/method.ts";
import { fieldsOf, pathsIn } from "../declare/state.ts";
import type { SwapWork } from "../declare/swap.ts";
import type { Later, Sending, Work } from "../declare/work.ts";
import { rootScope, type Scope, type World } from "../scope.ts";
import { type Attributes, asObject, at, type JsonObject, type Path, showPath, startsWith } from "../value.ts";

/** The work on a whole object. */
export interface ObjectWork {
  fields: Fields;
  address: string;
  have: Attributes;
  want: Attributes;
  world: World;
  declares(path: Path): boolean;
  /** The object in the API's form, which only an apply has. */
  api?: Pick<Sending, "live" | "current" | "request">;
  /** Set if the steps are to include those of a swap, or of the way back from an unfinished one. */
  swap?: Pick<SwapWork, "live" | "found" | "isFinal" | "isManaged">;
}

/** Where the API keeps the block at `path`, and where it keeps the block around that. */
function apiPathOf(fields: Fields, path: Path): { own: Path; parent: Path } {
  let [inside, own, parent]: [Fields, Path, Path] = [fields, [], []];
  for (const step of path) {
    if (typeof step === "number") {
      own = [...own, step];
      continue;
    }
    const field = inside[step];
    const place = field && mappingOf(step, field).read;
    if (typeof place !== "string" || !field || !("fields" in field.kind)) {
      throw new Error(`${showPath(path)} is mounted, so the api of ${step} must be a path`);
    }
    [inside, own, parent] = [field.kind.fields, [...own, ...place.split(".").filter(Boolean)], own];
  }
  return { own, parent };
}

function sendingAt({ fields, api }: ObjectWork, mount: Path): Sending | undefined {
  if (!api) return undefined;
  const { own, parent } = apiPathOf(fields, mount);
  const narrow = (whole: JsonObject) => asObject(at(whole, ...own));
  return {
    live: narrow(api.live),
    current: narrow(api.current),
    request: narrow(api.request),
    parent: asObject(at(api.live, ...parent)),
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
    changes: (path) => changes.some((change) => startsWith(change.path, path)),
    later: <T>(build: (api: Sending) => T) => (sending && build(sending)) as Later<T>,
  };
}
