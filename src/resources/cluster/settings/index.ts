import type { Diagnostic, Site } from "../../../core/declare/index.ts";
import type { ClusterChanges, ClusterState } from "../fields.ts";
import type { settingFields } from "./fields.ts";

export const settingChanges: ClusterChanges<keyof typeof settingFields> = {};

export const checkSettings = (_config: ClusterState): Diagnostic[] => [];

export const checkSettingsPlan = (_planned: Site<ClusterState>, _prior: ClusterState | null): Diagnostic[] => [];
