const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;
const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

/** Values that the recordings normalise, or that the server draws anew each time. Only their presence counts. */
const DRAWN =
  /^(id|\w+Id|\w*[fF]ingerprint|etag|user|gatewayAddress|\w*[eE]ndpoint|resourceVersion|clusterCaCertificate)$/;

function masked(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (DRAWN.test(key)) return "<drawn>";
  if (TIME.test(value)) return "<time>";
  if (IPV4.test(value)) return "<ip>";
  return value
    .replace(/operation(id|-[\w-]+)/, "<operation>")
    .replace(/projects\/\d+\//, "projects/<number>/")
    .replace(/gke-[\w-]+-[0-9a-f]{8}(-grp)?$/, "<group>$1")
    .replace(/^gke-[\w-]+-pods-[0-9a-f]{8}$/, "<range>")
    .replace(/^10\.\d+\.0\.0(\/14)$/, "<pods>$1");
}

const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Where the emulator's reply departs from Google's, one line for each field. */
export function differences(ours, theirs, at: string): string[] {
  if (ours === undefined || theirs === undefined) {
    return ours === theirs ? [] : [`${at} is ${ours === undefined ? "missing" : "extra"}`];
  }
  if (Array.isArray(ours) && Array.isArray(theirs)) {
    if (ours.length !== theirs.length) return [`${at} has ${ours.length} entries, not ${theirs.length}`];
    return theirs.flatMap((item, index) => differences(ours[index], item, `${at}[]`));
  }
  if (isRecord(ours) && isRecord(theirs)) {
    return Object.keys({ ...ours, ...theirs }).flatMap((key) => differences(ours[key], theirs[key], `${at}.${key}`));
  }
  const [one, other] = [ours, theirs].map((value) => JSON.stringify(masked(at.replace(/.*\./, ""), value)));
  return one === other ? [] : [`${at} is ${one}, not ${other}`];
}
