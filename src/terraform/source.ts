/** The `source` of Steady in `required_providers`. */
export const PROVIDER_SOURCE = "steady.local/gcp/steady";
