// Sends recorded requests to an emulator, and compares its replies with Google's.
import type { Emulator } from "../../../src/emulator/index.ts";
import { differences } from "./compare.ts";
import { asV1, methodOf } from "./discovery.ts";
import { type Exchange, objectsIn } from "./recordings.ts";

const MODELLED =
  /\/(instances|disks|addresses|images|networks|subnetworks|clusters|instanceGroupManagers|instanceGroups|backendServices|instanceTemplates|healthChecks|firewalls)(\/|$)/;
/** One placeholder can stand for several objects, so the later ones get this ending while they are with us. */
const TWIN = /-twin\d+/g;

const isOperation = ({ path }: Exchange) => path.includes("/operations/");
const parentOf = (path: string) => path.replace(/\/[^/]+$/, "");
const inWorld = (path: string) => path.replace("/compute/v1/", "");

/** What was there before the recording began: public images, and GKE's default version. */
function prepare(emulator: Emulator, exchanges: Exchange[]): void {
  const objects = exchanges.flatMap(({ reply }) => objectsIn(reply));
  const isPublic = (link = "") => link.includes("/debian-cloud/");
  for (const image of emulator.list("projects/debian-cloud/global/images")) emulator.remove(String(image.selfLink));
  const images = exchanges.filter(({ path, status }) => isPublic(path) && status === 200);
  emulator.seed(images.map((exchange) => asV1(exchange, exchange.reply)));
  for (const { sourceImage, guestOsFeatures, licenses, licenseCodes, architecture, sizeGb } of objects) {
    if (!isPublic(sourceImage) || emulator.get(sourceImage)) continue;
    const inherited = { guestOsFeatures, licenses, licenseCodes, architecture, diskSizeGb: sizeGb };
    // Such an image is named in full, and not looked up. Only a warning tells that it was deprecated.
    const replacement = /replacement is '(.+?)'/.exec(JSON.stringify(objects))?.[1];
    const deprecated = replacement && { state: "DEPRECATED", replacement };
    emulator.seed([{ selfLink: sourceImage, id: "1", status: "READY", deprecated, ...inherited }]);
  }
  // Google was still creating this group's VMs at every read. Without capacity, so is the emulator.
  if (objects.some(({ currentActions, name }) => currentActions?.creating && !name.startsWith("gke-")))
    for (const { properties } of objects) if (properties) emulator.setCapacity(properties.machineType, false);
  const { initialClusterVersion } = objects.find(({ currentMasterVersion }) => currentMasterVersion) ?? {};
  const isAskedFor = exchanges.some(({ body }) => body?.cluster?.initialClusterVersion);
  if (initialClusterVersion && !isAskedFor) emulator.changeClusterDefaults({ initialClusterVersion });
}

class Replay {
  readonly mismatches: string[] = [];
  compared = 0;
  /** The object last read, by its recorded path. */
  private readonly lastRead = new Map<string, string>();
  /** The operation of the last mutation, if that was replayed. */
  private operation: string | undefined;

  constructor(private readonly emulator: Emulator) {}

  async play(exchange: Exchange, later: Exchange[]): Promise<void> {
    const { verb, path, reply } = exchange;
    if (isOperation(exchange)) {
      // Polls that are still in progress are no evidence.
      if (this.operation && reply?.status === "DONE")
        await this.compare(exchange, [path.replace(/(?<=operations\/)[^/]+/, this.operation)]);
      return;
    }
    if (verb !== "GET") this.operation = undefined;
    if (!MODELLED.test(path) || /networks\/default$/.test(path)) return;
    if (verb === "GET")
      return void this.lastRead.set(path, (await this.compare(exchange, this.readable(exchange, later))).path);

    const [, object = path, action = ""] =
      /^(\/compute.*\/projects\/[^/]+\/(?:global|\w+\/[^/]+)\/\w+\/[^/]+)(.*)/.exec(path) ?? [];
    const target = this.lastRead.get(object) ?? object;
    this.operation = (await this.compare(exchange, [target + action], this.adapted(exchange, target))).reply.name;
    await this.emulator.idle();
  }

  private twinsOf(path: string): string[] {
    if (!path.startsWith("/compute/")) return [];
    const names = this.emulator.list(inWorld(parentOf(path))).map(({ name }) => `${parentOf(path)}/${name}`);
    return names.filter((name) => name.replace(TWIN, "") === path);
  }

  private vacant(path: string): string {
    const count = this.twinsOf(path).length;
    return count === 0 ? path : `${path}-twin${count}`;
  }

  /** The paths that a recorded read may mean. */
  private readable({ path, status }: Exchange, later: Exchange[]): string[] {
    if (path.includes("/instanceGroupManagers/gke-") && !this.emulator.get(inWorld(path))) {
      return this.emulator.list(inWorld(parentOf(path))).map(({ name }) => `${parentOf(path)}/${name}`);
    }
    const beforeInsert = status === 404 && later.find(({ verb }) => verb !== "GET")?.path === parentOf(path);
    const twins = this.twinsOf(path).reverse();
    return beforeInsert ? [this.vacant(path)] : twins.length > 0 ? twins : [path];
  }

  /** The body with our twins, fingerprints and reserved IP in place of the recorded ones. */
  private adapted({ path, body }: Exchange, target: string) {
    if (!body || !path.startsWith("/compute/")) return body;
    const copy = structuredClone(body);
    if (copy.name) copy.name = this.vacant(`${path}/${copy.name}`).replace(/.*\//, "");
    if (copy.labelFingerprint) copy.labelFingerprint = this.emulator.get(inWorld(target))?.labelFingerprint;
    if (copy.fingerprint) copy.fingerprint = this.emulator.get(inWorld(target))?.fingerprint;
    for (const [index, disk] of (copy.disks ?? []).entries()) if (index > 0) disk.source += `-twin${index}`;
    for (const [index, member] of (copy.instances ?? []).entries()) if (index > 0) member.instance += `-twin${index}`;
    for (const access of copy.networkInterfaces?.[0].accessConfigs ?? []) {
      const addresses = this.emulator.list(inWorld(path.replace(/zones\/(.+)-\w\/instances/, "regions/$1/addresses")));
      access.natIP &&= addresses.find(({ addressType }) => addressType === "EXTERNAL")?.address;
    }
    return copy;
  }

  /** Of several paths, the one with the closest reply counts. */
  private async compare(exchange: Exchange, paths: string[], body?: object) {
    const { verb, query, status } = exchange;
    const method = methodOf(exchange);
    const label = method.id.split(".").slice(-2).join(".");
    const subject = status === 200 ? method.response.$ref : "Error";
    const recorded = status === 200 ? asV1(exchange, exchange.reply) : exchange.reply;
    const tried = [];
    for (const path of paths) {
      const response = await fetch(`${this.emulator.url}${path}?${new URLSearchParams(query)}`, {
        method: verb,
        headers: { authorization: "Bearer x" },
        body: JSON.stringify(body),
      });
      const text = await response.text();
      const ours = JSON.parse(text.replace(TWIN, ""));
      const at = `${exchange.path.startsWith("/container/") ? "gke " : ""}${subject}`;
      const found =
        response.status === status
          ? differences(ours, recorded ?? ours, at)
          : [`${label} answers ${response.status}, not ${status}: ${ours.error?.message}`];
      tried.push({ path, reply: JSON.parse(text), found });
    }
    const [closest] = tried.sort((a, b) => a.found.length - b.found.length);
    this.mismatches.push(...closest.found);
    this.compared++;
    return closest;
  }
}

export async function replay(emulator: Emulator, exchanges: Exchange[]) {
  prepare(emulator, exchanges);
  const run = new Replay(emulator);
  for (const [index, exchange] of exchanges.entries()) await run.play(exchange, exchanges.slice(index + 1));
  return { mismatches: run.mismatches, compared: run.compared };
}
