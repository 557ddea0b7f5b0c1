import { nameOf, parentOf } from "../world.ts";

export const linkTo = (path: string) => `https://www.googleapis.com/compute/v1/${path}`;

// gcloud builds links from its endpoint, so loopback counts as one of Google's hosts.
const API_ROOT =
  /^(https:\/\/(www|compute)\.googleapis\.com|http:\/\/(127\.0\.0\.1|localhost):\d+)\/compute\/(v1|beta|alpha)\//;

export const pathOf = (link: string | undefined) => (link ?? "").replace(API_ROOT, "");
export const projectOf = (path: string) => path.split("/")[1] ?? "";
export const collectionOf = (path: string) => nameOf(parentOf(path));

/** "projects/p/zones/z", "projects/p/regions/r" or "projects/p/global". */
export const scopeOf = (path: string) => parentOf(parentOf(path));

/** The name of the region that a zonal or regional path lies in. */
export function regionOf(path: string): string {
  const [, , level, location = ""] = path.split("/");
  return level === "zones" ? location.replace(/-[^-]+$/, "") : location;
}
