/** The `source` of Steady in `required_providers`, when it comes from a mirror. */
export const PROVIDER_SOURCE = "steady.local/gcp/steady";

/** A registry puts its own host into the address, and most put the publisher's namespace there too. */
export const isSteadySource = (source: string): boolean => /^[^/]+\/[^/]+\/steady$/.test(source);

/** hashicorp/google or hashicorp/google-beta, from any registry. */
export const INCUMBENT_SOURCE = /^[^/]+\/hashicorp\/google(-beta)?$/;
