import { checkProperties } from "./check.ts";
import { templateTable } from "./template.ts";

checkProperties(templateTable);
