import { checkProperties } from "./check.ts";
import { vmTable } from "./vm.ts";

checkProperties(vmTable);
