import type { Answer } from "../../core/scope.ts";
import { asList, type JsonObject, textAt } from "../../core/value.ts";
import { withQuery } from "../address.ts";

/** This many reads of a collection pay for its first page. */
const READS_FOR_FIRST_PAGE = 8;
/** Each further page must be paid for too, so that a few reads never list a large project. */
const READS_PER_PAGE = 4;

/** The objects of one collection, listed page by page as the demand for them grows. */
export class Listing {
  /** As text, which takes a fraction of the memory and gives each reader a copy. */
  private readonly items = new Map<string, string>();
  /** The names of reserved addresses, by their IP. */
  private readonly byAddress = new Map<string, string[]>();
  private isWhole = false;
  private reads = 0;
  private pages = 0;
  /** Undefined once the list has ended, or has failed. */
  private nextPage: string | undefined;
  private loading: Promise<void> | undefined;

  constructor(private readonly address: string) {
    this.nextPage = address;
  }

  /** Counts a read, or one that is sure to come, and fetches ahead what the reads so far have paid for. */
  expect(reads: number, fetch: (address: string) => Promise<Answer>): void {
    this.reads = Math.max(this.reads, reads);
    if (this.loading || !this.nextPage || this.reads < READS_FOR_FIRST_PAGE + this.pages * READS_PER_PAGE) return;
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
    while (!this.items.has(name) && this.loading) await this.loading;
    const item = this.items.get(name);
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
    this.pages++;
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
