// One object that two resources reach: as a resource of its own, and as a part of another. The engine may plan either first.
import { type Diagnostic, error, warning } from "../diagnostic.ts";

export const declaredTwice = (title: string, holder: string): Diagnostic =>
  warning(
    `${title} is declared twice`,
    `${holder} has a block of that name too, and each undoes what the other changes. Keep only one of them.`,
  );

const discarded = (title: string, detail: string) =>
  error(`${title} stays in the config, but this plan deletes it`, detail);

export const poolDiscarded = (title: string, by: string): Diagnostic =>
  discarded(
    title,
    `The config of ${by} deletes or replaces it. To hand an inline pool over to a resource of its own, first apply any ` +
      "change to that cluster while it has no node_pool block, or while ignore_changes has node_pool. For the default " +
      "pool, leave its node_config and remove_default_node_pool as they were.",
  );

export const diskDiscarded = (title: string, by: string): Diagnostic =>
  discarded(title, `The boot disk swap of ${by} deletes it. Set that VM's boot_disk.auto_delete = false.`);
