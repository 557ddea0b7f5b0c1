import { listOf, message, text } from "../../shape.ts";
import type { Read } from "../collection.ts";
import type { Instance } from "../shapes.ts";

/** There is no IAM, so the caller has each permission whose method no lasting `permission` fault refuses. */
export const testIamPermissions: Read<Instance, { permissions?: string[] }> = {
  verb: "POST",
  body: message({ permissions: listOf(text) }),
  serve({ name }, { permissions = [] }, _, { faults }) {
    const held = permissions.filter((permission) => !faults.denies(permission, name));
    return held.length > 0 ? { permissions: held } : {};
  },
};
