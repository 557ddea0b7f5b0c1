/** Guest attributes: the values that a guest publishes, each at "namespace/key". They last as long as the VM. */
import { ApiError, badRequest } from "../../errors.ts";
import { anyValue } from "../../router.ts";
import type { World } from "../../world.ts";
import type { Read } from "../collection.ts";
import { linkTo, projectOf } from "../paths.ts";
import type { Instance, Metadata } from "../shapes.ts";

const placeOf = (vm: string) => `guestAttributes/${encodeURIComponent(vm)}`;

export const metadataValue = (metadata: Metadata | undefined, key: string) =>
  metadata?.items?.find((item) => item.key === key)?.value;

export function checkAttributePath(path: string): void {
  if (!/^[^/\s]+\/[^/\s]+$/.test(path)) throw new Error(`A guest attribute is named namespace/key, not "${path}".`);
}

export const attributesOf = (world: World, vm: string) => world.get<Record<string, string>>(placeOf(vm)) ?? {};

export function writeAttribute(world: World, vm: string, path: string, value: string): void {
  world.put(placeOf(vm), { ...attributesOf(world, vm), [path]: value });
}

export const forgetAttributes = (world: World, vm: string) => world.put(placeOf(vm), undefined);

/** The VM's own metadata overrides the project's. */
function isEnabled(world: World, path: string, vm: Instance): boolean {
  const project = world.get<{ commonInstanceMetadata?: Metadata }>(`projects/${projectOf(path)}`);
  const [own, common] = [vm.metadata, project?.commonInstanceMetadata].map((metadata) =>
    metadataValue(metadata, "enable-guest-attributes"),
  );
  return /^(true|y|yes|1)$/i.test(own ?? common ?? "");
}

export const getGuestAttributes: Read<Instance> = {
  verb: "GET",
  query: { queryPath: anyValue, variableKey: anyValue },
  serve(vm, _body, { world, path, query: { queryPath, variableKey } }, { guests }) {
    if (queryPath && variableKey) throw badRequest("Only one of queryPath and variableKey may be given.");
    guests.look(path);
    const asked = variableKey || queryPath || "";
    const isAsked = (name: string) =>
      name === asked || (!variableKey && (asked === "" || name.startsWith(asked.replace(/\/?$/, "/"))));
    const items = Object.entries(isEnabled(world, path, vm) ? attributesOf(world, path) : {})
      .filter(([name]) => isAsked(name))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, value]) => ({ namespace: name.split("/")[0], key: name.split("/")[1], value }));
    if (!items[0])
      throw new ApiError(404, "notFound", `The resource '${asked}' of type 'Guest Attribute' was not found.`);
    return {
      kind: "compute#guestAttributes",
      ...(variableKey ? { variableKey, variableValue: items[0].value } : { queryPath: asked, queryValue: { items } }),
      selfLink: linkTo(`${path}/guestAttributes/${asked}`),
    };
  },
};
