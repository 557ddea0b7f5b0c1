import { type Call, Failure } from "../../../core/declare/index.ts";
import type { compute } from "../../../google/types.ts";

/** The way back needs the same, so a refusal after the detach would leave the VM without a boot disk. */
const NEEDED = ["detachDisk", "attachDisk"].map((verb) => `compute.instances.${verb}`);
const START = "compute.instances.start";

/** If Steady may not even ask, the swap goes ahead. */
export const permissionCheck = (vm: string, restarts: boolean): Call<unknown> => ({
  name: "testIamPermissions",
  verb: "POST",
  address: `${vm}/testIamPermissions`,
  once: true,
  async perform({ query }) {
    const permissions = restarts ? [...NEEDED, START] : NEEDED;
    const answer = await query(`${vm}/testIamPermissions`, { permissions });
    if (answer.status !== "found") return;
    const held: compute.Schema$TestPermissionsResponse = answer.body;
    const lacking = permissions.filter((permission) => !held.permissions?.includes(permission));
    if (lacking.length > 0) throw new Failure("refused", `A boot disk swap needs ${lacking.join(" and ")} on the VM.`);
  },
});
