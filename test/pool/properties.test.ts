import { checkProperties } from "../properties/check.ts";
import { poolTable } from "./table.ts";

checkProperties(poolTable);
