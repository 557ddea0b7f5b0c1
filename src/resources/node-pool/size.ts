import { amend } from "../../core/codec.ts";
import { loss } from "../../core/cost/loss.ts";
import { type Fields, optional, output } from "../../core/declare/field.ts";
import { block, listOf, setOf } from "../../core/declare/kind.ts";
import { atCreation, type Difference, ignore, type Method, method, when } from "../../core/declare/method.ts";
import { integer, oneOf, text } from "../../core/declare/scalars.ts";
import { knownText, type Scope } from "../../core/scope.ts";
import { asList, asText, at, hasUnknown, isObject, isUnknown, type JsonObject, textAt } from "../../core/value.ts";
import { lastSegment, locationKind } from "../../google/place.ts";
import { action, GROUP_URLS, RANKS, updateCall } from "./methods.ts";

const setAutoscaling = method("setAutoscaling", "live", (work) => {
  const { live, current, request } = work;
  const autoscaling = request.autoscaling
    ? amend(live.autoscaling, current.autoscaling, request.autoscaling)
    : { enabled: false };
  return [action(work, "setAutoscaling", { autoscaling })];
});

const grow = method("setSize", "live", (work, changes) =>
  changes.map(({ from, to }) => {
    const count = typeof from === "number" && typeof to === "number" ? from - to : undefined;
    const losses = grows({ from, to }) ? [] : [loss("someNodes", "", { count, certain: count !== undefined })];
    return action(work, "setSize", { nodeCount: Number(to) }, { rank: RANKS.size, losses });
  }),
);
const grows = ({ from, to }: Pick<Difference, "from" | "to">) => typeof to === "number" && to >= Number(from);

function isAutoscaled({ after }: Difference): boolean {
  const { autoscaling } = after.root;
  if (isUnknown(autoscaling)) knownText(autoscaling);
  return isObject(autoscaling);
}

const zonesLeft = ({ from, to }: Pick<Difference, "from" | "to">) =>
  asList(from).filter((zone) => !asList(to).includes(zone));

// GKE applies other fields of the same request only to the new nodes, so this goes alone.
const addZones = method("update(locations)", "live", (work, changes) =>
  changes.map((change) =>
    updateCall(
      work,
      "locations",
      { locations: work.request.locations },
      {
        rank: RANKS.zones,
        unsettles: GROUP_URLS,
        losses: hasUnknown(change.to)
          ? [loss("zoneNodes", "", { certain: false })]
          : zonesLeft(change).map((zone) => loss("zoneNodes", asText(zone))),
      },
    ),
  ),
);

const interrupting = (gentle: Method): Method => ({ ...gentle, level: "interrupt" });

/** The average over the pool's groups. While GKE works on the pool their sizes are in flux, so the last count stands. */
function readNodeCount({ $groups, status }: JsonObject, { owner }: Scope): number {
  if ((status === "RECONCILING" || status === "PROVISIONING") && typeof owner.node_count === "number")
    return owner.node_count;
  const sizes = asList($groups).map((group) => Number(at(group, "targetSize") ?? 0));
  return Math.floor(sizes.reduce((sum, size) => sum + size, 0) / (sizes.length || 1));
}

const limit = (doc: string, zeroCounts = false) => optional(integer(), doc, { default: 0, zeroCounts });
const groupLinks = (doc: string, key: string) =>
  output(listOf(text, { ordered: true }), doc, {
    api: { read: ({ $groups }) => asList($groups).map((group) => textAt(group, key)) },
  });

export const sizeFields: Fields = {
  autoscaling: optional(
    block({
      min_node_count: limit("The fewest nodes in each zone."),
      // Even a block of zeros switches the autoscaler on.
      max_node_count: limit("The most nodes in each zone.", true),
      total_min_node_count: limit("The fewest nodes in all zones together."),
      total_max_node_count: limit("The most nodes in all zones together."),
      location_policy: optional(oneOf("BALANCED", "ANY"), "How new nodes are spread over zones.", { unset: "keep" }),
    }),
    "Hands the pool's size to the cluster autoscaler.",
    {
      api: {
        read: ({ autoscaling }) => (at(autoscaling, "enabled") ? autoscaling : null),
        write: (body, limits) => Object.assign(body, { autoscaling: Object.assign({ enabled: true }, limits) }),
      },
      via: [setAutoscaling],
    },
  ),
  initial_node_count: optional(integer(), "The nodes in each zone at creation.", { unset: "keep", via: [atCreation] }),
  node_count: optional(integer(), "The nodes in each zone. Under autoscaling, only the size at creation.", {
    api: {
      read: readNodeCount,
      write(body, count) {
        body.initialNodeCount ??= count;
      },
    },
    unset: "keep",
    zeroCounts: true,
    via: [when("the pool is autoscaled", isAutoscaled, ignore), when("it grows", grows, grow), interrupting(grow)],
  }),
  node_locations: optional(
    setOf({ ...locationKind, encode: lastSegment }),
    "The zones of its nodes. Default: the cluster's.",
    {
      api: "locations",
      unset: "keep",
      via: [
        when("zones are only added", (change) => !hasUnknown(change.to) && zonesLeft(change).length === 0, addZones),
        interrupting(addZones),
      ],
    },
  ),
  instance_group_urls: groupLinks("The links of its instance group managers.", "$url"),
  managed_instance_group_urls: groupLinks("The links of its instance groups.", "instanceGroup"),
};
