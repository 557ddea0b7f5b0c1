import { once } from "../../core/once.ts";
import type { Handlers } from "../handlers.ts";

export const RESOURCE_METHODS = [
  "ValidateResourceTypeConfig",
  "UpgradeResourceState",
  "MoveResourceState",
  "ReadResource",
  "PlanResourceChange",
  "ApplyResourceChange",
  "ImportResourceState",
] as const;
export type ResourceHandlers = Pick<Handlers, (typeof RESOURCE_METHODS)[number]>;

/** Hands each call on to handlers that are made when the first one comes. */
export function delegating(make: () => ResourceHandlers | Promise<ResourceHandlers>): ResourceHandlers {
  const inner = once(make);
  return {
    ValidateResourceTypeConfig: async (request) => (await inner()).ValidateResourceTypeConfig(request),
    UpgradeResourceState: async (request) => (await inner()).UpgradeResourceState(request),
    MoveResourceState: async (request) => (await inner()).MoveResourceState(request),
    ImportResourceState: async (request) => (await inner()).ImportResourceState(request),
    ReadResource: async (request) => (await inner()).ReadResource(request),
    PlanResourceChange: async (request) => (await inner()).PlanResourceChange(request),
    ApplyResourceChange: async (request) => (await inner()).ApplyResourceChange(request),
  };
}
