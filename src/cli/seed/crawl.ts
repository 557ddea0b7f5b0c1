// Reads objects, and those that they refer to, until none is left.
import { InputError } from "../../core/diagnostic.ts";
import type { Answer } from "../../core/scope.ts";
import { asList, asText, at, type JsonObject, textAt } from "../../core/value.ts";
import { listAll } from "../../google/address.ts";
import { regionOfLocation } from "../../google/place.ts";
import { hasBetaFields, withBetaFields } from "./beta.ts";
import { collectionOf, isCluster, isFamily, pathOf, projectOf, referencesOf } from "./references.ts";

export const MAX_OBJECTS = 50_000;
const AT_ONCE = 10;

export interface Crawled {
  /** By path. */
  objects: Map<string, JsonObject>;
  missing: string[];
  /** With Google's answer. */
  unread: Map<string, string>;
}

type Get = (address: string) => Promise<Answer>;

export interface Source {
  get: Get;
  /** The same, for a read that the API takes as a POST. */
  post: Get;
}

const addressOf = (path: string, version = "") => `${isCluster(path) ? "container" : "compute"}${version}/${path}`;
const isProject = (path: string) => path === projectOf(path);

/** A VM shows only its IPs, and a plan asks whether something reserves them. */
const addressesNear = (vm: string) => `${projectOf(vm)}/regions/${regionOfLocation(vm.split("/")[3] ?? "")}/addresses`;
const ipsOf = ({ networkInterfaces }: JsonObject) =>
  asList(networkInterfaces).flatMap((nic) => [
    textAt(nic, "networkIP"),
    textAt(nic, "ipv6Address"),
    ...asList(at(nic, "accessConfigs")).map((config) => textAt(config, "natIP")),
    ...asList(at(nic, "ipv6AccessConfigs")).map((config) => textAt(config, "externalIpv6")),
  ]);

export async function crawl(
  starts: string[],
  { get, post }: Source,
  onRead: (count: number) => void,
): Promise<Crawled> {
  const found: Crawled = { objects: new Map(), missing: [], unread: new Map() };
  const seen = new Set<string>();
  const lists = new Map<string, Promise<JsonObject[]>>();

  /** A list that cannot be read is noted, and ends there. */
  function listOf(list: string, read: Get): Promise<JsonObject[]> {
    const getPage: Get = async (address) => {
      const answer = await read(address);
      if (answer.status === "found") return answer;
      found.unread.set(list, answer.message);
      return { status: "found", body: {} };
    };
    return listAll(addressOf(list), { get: getPage });
  }

  async function reservationsOf(path: string, vm: JsonObject): Promise<string[]> {
    const list = addressesNear(path);
    const addresses = lists.get(list) ?? listOf(list, get);
    lists.set(list, addresses);
    const ips = ipsOf(vm).filter(Boolean);
    const held = (await addresses).filter(({ address }) => ips.includes(asText(address)));
    return held.flatMap(({ selfLink }) => pathOf(asText(selfLink)) ?? []);
  }

  /** Gives the paths to read next. */
  async function visit(asked: string): Promise<string[]> {
    const answer = await get(addressOf(asked));
    if (answer.status !== "found") {
      if (answer.status === "forbidden") found.unread.set(asked, answer.message);
      else if (!isFamily(asked)) found.missing.push(asked);
      return [];
    }
    if (isProject(asked)) {
      // The rest has the project's SSH keys and scripts.
      const { kind, name, selfLink, defaultServiceAccount, defaultNetworkTier } = answer.body;
      found.objects.set(`projects/${name}`, { kind, name, selfLink, defaultServiceAccount, defaultNetworkTier });
      return [];
    }
    // It may have been asked for by its family, its id or its project's number.
    const path = pathOf(asText(answer.body.selfLink)) ?? asked;
    const collection = collectionOf(path);
    const beta = hasBetaFields(collection) ? await get(addressOf(path, "@beta")) : undefined;
    if (beta?.status === "forbidden") found.unread.set(`${path} in the beta API`, beta.message);
    const object = beta?.status === "found" ? withBetaFields(collection, answer.body, beta.body) : { ...answer.body };
    if (collection === "instanceGroups") {
      object.members = (await listOf(`${path}/listInstances`, post)).map(({ instance }) => asText(instance));
    }
    found.objects.set(path, object);
    onRead(found.objects.size);
    const reserved = collection === "instances" ? await reservationsOf(path, object) : [];
    const hasAccounts = ["instances", "instanceTemplates", "clusters"].includes(collection);
    return [...referencesOf(path, object), ...reserved, ...(hasAccounts ? [projectOf(path)] : [])];
  }

  for (let next = starts; next.length > 0; ) {
    const round = [...new Set(next)].filter((path) => !seen.has(path));
    for (const path of round) seen.add(path);
    if (seen.size > MAX_OBJECTS) {
      throw new InputError(
        `The state leads to more than ${MAX_OBJECTS} objects`,
        "That is the most that a seed holds.",
      );
    }
    // The readers share one iterator, so each path goes to the first that is free.
    const queue = round.values();
    const reader = async () => {
      const referred: string[][] = [];
      for (const path of queue) referred.push(await visit(path));
      return referred.flat();
    };
    next = (await Promise.all(Array.from({ length: AT_ONCE }, reader))).flat();
  }
  return found;
}
