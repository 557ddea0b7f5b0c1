/** The regions, each with the second octet of its /20 in an auto-mode network. */
const autoRanges = new Map(
  Object.entries({
    "us-central1": 128,
    "europe-west1": 132,
    "us-west1": 138,
    "asia-east1": 140,
    "us-east1": 142,
    "asia-northeast1": 146,
    "asia-southeast1": 148,
    "us-east4": 150,
    "australia-southeast1": 152,
    "europe-west2": 154,
    "europe-west3": 156,
    "southamerica-east1": 158,
    "asia-south1": 160,
    "northamerica-northeast1": 162,
    "europe-west4": 164,
    "europe-north1": 166,
    "us-west2": 168,
    "asia-east2": 170,
    "europe-west6": 172,
    "asia-northeast2": 174,
    "asia-northeast3": 178,
    "us-west3": 180,
    "us-west4": 182,
    "asia-southeast2": 184,
    "europe-central2": 186,
    "northamerica-northeast2": 188,
    "asia-south2": 190,
    "australia-southeast2": 192,
    "southamerica-west1": 194,
    "europe-west8": 198,
    "europe-west9": 200,
    "us-east5": 202,
    "europe-southwest1": 204,
    "us-south1": 206,
    "me-west1": 208,
    "europe-west12": 210,
    "me-central1": 212,
    "europe-west10": 214,
    "me-central2": 216,
    "africa-south1": 218,
  }),
);
const zoneLetters: Record<string, string> = { "us-central1": "abcf", "us-east1": "bcd", "europe-west1": "bcd" };

/** AI zones, whose names do not end in a single letter. */
const aiZones = ["us-central1-ai1a", "europe-west4-ai1a", "us-south1-ai1b"];

export const regions = [...autoRanges.keys()];
export const autoRange = (region: string) => `10.${autoRanges.get(region)}.0.0/20`;
export const zonesOf = (region: string) => [
  ...[...(zoneLetters[region] ?? "abc")].map((letter) => `${region}-${letter}`),
  ...aiZones.filter((zone) => zone.startsWith(`${region}-`)),
];
export const zones = regions.flatMap(zonesOf);
