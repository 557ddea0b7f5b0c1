// The regional type shares its fields with the global one, whose table runs in `npm test`.
import { checkProperties } from "../../properties/check.ts";
import { regionTemplateTable } from "../../properties/template.ts";

checkProperties(regionTemplateTable);
