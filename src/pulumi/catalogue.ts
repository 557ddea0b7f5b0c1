import { dataSources, resources } from "../provider/catalogue.ts";
import { provider, settings } from "../provider/settings.ts";
import type { Catalogue } from "./names.ts";

/** The provider has only the settings that Steady acts on. The others exist to keep Terraform's blocks working. */
export const catalogue: Catalogue = { provider: { ...provider, fields: settings }, resources, dataSources };
