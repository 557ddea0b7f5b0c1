import { pathsIn } from "../../core/declare/index.ts";
import type { Group } from "../../parts/group/fields.ts";

export const groupField = pathsIn<Required<Group>>();
