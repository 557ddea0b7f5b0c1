import { checkProperties } from "./check.ts";
import { addressTable, attachmentTable, diskTable } from "./storage.ts";

checkProperties(diskTable);
checkProperties(attachmentTable);
checkProperties(addressTable);
