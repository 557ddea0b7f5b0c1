import type { Answer } from "../../core/scope.ts";
import { asList, type JsonObject, textAt } from "../../core/value.ts";
import { withQuery } from "../address.ts";

/** Reads of this many objects pay for the first page of a list. */
const READS_FOR_FIRST_PAGE = 8;
/** Each further page must be paid for too, so that a few reads never list a large project. */
const READS_PER_PAGE = 3;
/** A list of a place with one wanted object would save nothing. */
const FEWEST_READS = 2;

const pays = ({ reads, pages }: Demand) => reads >= READS_FOR_FIRST_PAGE + pages * READS_PER_PAGE;

/** How many objects were asked for, and how many pages were fetched for them. */
export interface Demand {
  reads: number;
  pages: number;
}

/** The objects of one collection, listed page by page as the demand for them grows. */
export class Listing {
  /** As text, which takes a fraction of the memory and gives each reader a copy. */
  private readonly items = new Map<string, string>();
  /** The names of reserved addresses, by their IP. */
  private readonly byAddress = new Map<string, string[]>();
  private readonly wanted = new Set<string>();
  private readonly own: Demand = { reads: 0, pages: 0 };
  private isWhole = false;
  /** Undefined once the list has ended, or has failed. */
  private nextPage: string | undefined;
  private loading: Promise<void> | undefined;

  /** `common` is the demand for this kind of object in all places of the project. It may pay for the first page. */
  constructor(
    private readonly address: string,
    private readonly common: Demand,
  ) {
    this.nextPage = address;
  }

  /** Counts the first read of an object. Returns how many objects have been asked for. */
  want(key: string): number {
    return this.wanted.add(key).size;
  }

  /** Takes note of reads, or of ones that are sure to come, and fetches ahead what they have paid for. */
  expect(reads: number, fetch: (address: string) => Promise<Answer>): void {
    const { own, common } = this;
    const more = Math.max(reads - own.reads, 0);
    for (const demand of [own, common]) demand.reads += more;
    const isPaid = pays(own) || (own.pages === 0 && own.reads >= FEWEST_READS && pays(common));
    if (this.loading || !this.nextPage || !isPaid) return;
    for (const demand of [own, common]) demand.pages++;
    const page = fetch(this.nextPage);
    this.nextPage = undefined;
    // If listing is forbidden or fails, each object is read by itself, and that read reports any real trouble.
    this.loading = page
      .then((answer) => answer.status === "found" && this.take(answer.body))
      .catch(() => {})
      .then(() => {
        this.loading = undefined;
        this.expect(0, fetch);
      });
  }

  /** Undefined if no page shows it. That proves nothing, as a list is no snapshot. */
  async find(name: string): Promise<JsonObject | undefined> {
    // Reads that are made together, such as those of a cluster's groups, are all counted before the first goes out.
    await Promise.resolve();
    while (!this.items.has(name) && this.loading) await this.loading;
    return this.shown(name);
  }

  /** The first read of an object goes through `want`, so that it helps to pay for the next page. */
  shown(name: string): JsonObject | undefined {
    const item = this.wanted.has(name) ? this.items.get(name) : undefined;
    return item === undefined ? undefined : JSON.parse(item);
  }

  /** What a list filtered by this IP would hold. Undefined unless every page has been fetched. */
  async withAddress(ip: string): Promise<JsonObject[] | undefined> {
    while (this.loading) await this.loading;
    return this.isWhole
      ? (this.byAddress.get(ip) ?? []).map((name) => JSON.parse(this.items.get(name) ?? "{}"))
      : undefined;
  }

  private take(page: JsonObject): void {
    for (const item of asList(page.items)) {
      const [name, address] = [textAt(item, "name"), textAt(item, "address")];
      this.items.set(name, JSON.stringify(item));
      if (address) this.byAddress.set(address, [...(this.byAddress.get(address) ?? []), name]);
    }
    const pageToken = textAt(page, "nextPageToken");
    if (pageToken) this.nextPage = withQuery(this.address, { pageToken });
    this.isWhole = !pageToken;
  }
}
