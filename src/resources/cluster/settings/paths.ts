import { pathsIn, type State } from "../../../core/declare/index.ts";
import type { settingFields } from "./fields.ts";

export const setting = pathsIn<State<typeof settingFields>>();
