import { checkProperties } from "../properties/check.ts";
import { regionalSettingsTable } from "./table.ts";

checkProperties(regionalSettingsTable);
