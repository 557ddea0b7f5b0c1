export const attributionOf = (engine: string) => `goog-${engine}-provisioned`;

/** Whether a provider has marked the object as one that a resource manages. */
export const isAttributed = ({ labels }: { labels?: Record<string, string> | null }): boolean =>
  ["terraform", "pulumi"].some((engine) => labels?.[attributionOf(engine)] === "true");
