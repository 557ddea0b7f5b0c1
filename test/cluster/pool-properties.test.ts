import { checkProperties } from "../properties/check.ts";
import { defaultPoolTable, inlinePoolTable, ownTable } from "./pool-table.ts";

for (const table of [ownTable, defaultPoolTable, inlinePoolTable]) checkProperties(table);
