import { checkProperties } from "./check.ts";
import { regionTemplateTable, templateTable } from "./template.ts";

checkProperties(templateTable);
checkProperties(regionTemplateTable);
