import { type Body, type Config, PROJECT, ref, ZONE } from "../support/index.ts";
import { TEMPLATE, template } from "../template/parts.ts";

export { FAMILY, TEMPLATE } from "../template/parts.ts";
export const TYPE = "google_compute_instance_from_template";
export const COPY = `${TYPE}.app`;
export const COPY_PATH = `projects/${PROJECT}/zones/${ZONE}/instances/app`;
export const TEMPLATES = `projects/${PROJECT}/global/instanceTemplates`;

export const copy = (more: Body = {}): Body => ({
  name: "app",
  source_instance_template: ref(TEMPLATE, "self_link"),
  allow_stopping_for_update: true,
  ...more,
});

/** A template under a generated name, and a VM from it. */
export const pair = (settings: Body = {}, overrides: Body = {}): Config => ({
  [TEMPLATE]: template({ name_prefix: "web-", ...settings }),
  [COPY]: copy(overrides),
});

/** The same under one name. The link tells each template from the last, also after a run that was cut short. */
export const namedPair = (settings: Body = {}, overrides: Body = {}): Config =>
  pair(
    { name_prefix: null, name: "web", ...settings },
    { source_instance_template: ref(TEMPLATE, "self_link_unique"), ...overrides },
  );

/** The calls that were not about a template. */
export const onVm = (calls: string[]) =>
  calls.filter((call) => !/^(region)?instanceTemplates\./i.test(call)).map((call) => call.replace(/^\w+\.| .*/g, ""));
