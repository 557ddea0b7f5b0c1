import { checkProperties } from "./check.ts";
import { regionDiskTable } from "./region-disk.ts";

checkProperties(regionDiskTable);
