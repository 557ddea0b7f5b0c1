// The schemas that the stand-in offers. No release after 7.33.0 can be installed, so they start from Steady's own.
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { OWN_ARGUMENTS, OWN_SETTINGS, provider } from "../../src/provider/settings.ts";
import { identitySchemasReply } from "../../src/terraform/identity.ts";
import { schemaReply } from "../../src/terraform/schema.ts";
import type { Release } from "./release-file.ts";

const attribute = (name, type, flags) => ({ name, type: Buffer.from(JSON.stringify(type)), ...flags });
const argument = (name, type = "string") => attribute(name, type, { optional: true });
const inside = (block, name) => block.blocks.find((nested) => nested.name === name).block;
const drop = (block, name) => {
  block.attributes = block.attributes.filter((one) => one.name !== name);
  block.blocks = block.blocks?.filter((one) => one.name !== name);
};

/** Shaped as google-beta 8.x: every argument that Steady models, and an identity for VMs. */
export function currentRelease(): Release {
  const schema = schemaReply({ provider, resources, dataSources });
  for (const { block } of schema.resources.values()) for (const name of OWN_ARGUMENTS) drop(block, name);
  for (const name of OWN_SETTINGS) drop(schema.provider.block, name);
  return { schema, identities: identitySchemasReply(resources) };
}

/** Differs from Steady in each way that a later release might. */
export function unforeseenRelease(): Release {
  const { schema } = currentRelease();
  const blockOf = (type) => schema.resources.get(type).block;
  schema.provider.block.attributes.push(argument("quantum_custom_endpoint"), argument("quantum_auth"));
  schema.resources.set("google_compute_instance_from_machine_image", {
    block: { ...blockOf("google_compute_instance"), attributes: [...blockOf("google_compute_instance").attributes] },
  });
  const vm = blockOf("google_compute_instance");
  vm.attributes.push(argument("turbo", "bool"), argument("lineage"), attribute("serial", "number", { computed: true }));
  inside(vm, "network_interface").attributes.push(argument("lane"));
  inside(vm, "attached_disk").attributes.push(attribute("bay", "string", { computed: true }));
  drop(inside(vm, "scheduling"), "automatic_restart");
  schema.dataSources
    .get("google_compute_address")
    .block.attributes.push(attribute("serial", "number", { computed: true }));
  schema.resources.get("google_compute_attached_disk").version += 1;
  const plain = () => ({ block: { attributes: [argument("name"), attribute("id", "string", { computed: true })] } });
  schema.resources.set("google_thing", plain()).set("google_compute_per_instance_config", plain());
  schema.dataSources.set("google_thing", plain());

  const schemas = new Map([
    ["google_compute_disk", { version: 2, attributes: [attribute("link", "string", { requiredForImport: true })] }],
  ]);
  return { schema, identities: { schemas } };
}
