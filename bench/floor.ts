// A provider with Steady's schema and transport that does no work. Its time is the engine's own.
import { readFileSync } from "node:fs";
import { SCHEMA_FILE } from "../src/terraform/dropin/files.ts";
import { openLog, toStderr } from "../src/terraform/log.ts";
import { serve } from "../src/terraform/plugin/serve.ts";
import { decodeMessage, encodeMessage } from "../src/terraform/wire/protobuf.ts";
import { pathOf } from "../src/terraform/wire/service.ts";

const nothing = () => new Uint8Array();
const methods: Record<string, (request: Uint8Array) => Uint8Array> = {
  GetSchema: () => readFileSync(new URL(SCHEMA_FILE, import.meta.url)),
  PrepareProviderConfig: nothing,
  ValidateResourceTypeConfig: nothing,
  Configure: nothing,
  Stop: nothing,
  UpgradeResourceState: (request) =>
    encodeMessage("UpgradeReply", { state: { json: decodeMessage("UpgradeRequest", request).stored?.json } }),
  ReadResource: (request) => encodeMessage("ReadReply", decodeMessage("ReadRequest", request)),
  PlanResourceChange: (request) =>
    encodeMessage("PlanReply", { planned: decodeMessage("PlanRequest", request).prior, legacyTypeSystem: true }),
};

const service = new Map(
  Object.entries(methods).map(([name, method]) => [pathOf(name), async (request: Uint8Array) => method(request)]),
);
void serve({ service, cancel() {}, log: openLog(process.env, toStderr) }, process.env);
