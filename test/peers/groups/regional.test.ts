import { checkProperties } from "../../properties/check.ts";
import { regionGroupTable } from "../../properties/group.ts";

checkProperties(regionGroupTable);
