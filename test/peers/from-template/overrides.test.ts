import { checkProperties } from "../../properties/check.ts";
import { fromTemplateTable } from "../../properties/from-template.ts";

checkProperties(fromTemplateTable);
