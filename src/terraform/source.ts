/** The `source` of Steady in `required_providers`. */
export const PROVIDER_SOURCE = "steady.local/gcp/steady";

/** hashicorp/google or hashicorp/google-beta, from any registry. */
export const INCUMBENT_SOURCE = /^[^/]+\/hashicorp\/google(-beta)?$/;
