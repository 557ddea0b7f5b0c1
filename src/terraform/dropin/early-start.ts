// The upstream takes longer to start than the rest of Steady takes to load, so the two go side by side where they can.
import { join } from "node:path";
import { anyModuleMentions, dataFolderOf } from "../folder.ts";
import { Child } from "./child.ts";
import { EXECUTABLE_FILE } from "./files.ts";
import type { Installation } from "./installation.ts";

export const launch = ({ folder }: Installation, env: NodeJS.ProcessEnv): Child =>
  new Child(join(folder, EXECUTABLE_FILE), env, "inherit");

/** Starts it if the config has a type that is forwarded. A wrong guess costs only time, as any call can start it. */
export function launchIfNeeded(installation: Installation, env: NodeJS.ProcessEnv): Child | undefined {
  const { resources, dataSources } = installation.survey;
  const others = (keyword: string, served: object) => `${keyword}\\s+"(?!(${Object.keys(served).join("|")})")google_`;
  const forwarded = new RegExp(`^(${others("resource", resources)}|${others("data", dataSources)})`, "m");
  return anyModuleMentions(dataFolderOf(env), forwarded) ? launch(installation, env) : undefined;
}
