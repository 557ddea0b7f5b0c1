import { checkProperties } from "./check.ts";
import { groupTable } from "./group.ts";

checkProperties(groupTable);
