import { checkProperties } from "../properties/check.ts";
import { zonalSettingsTable } from "./table.ts";

checkProperties(zonalSettingsTable);
