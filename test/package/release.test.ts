// A whole release is built and installed in test/peers/package.
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createMessage, generateKey, readKey, readSignature, verify } from "openpgp";
import { expect, test } from "vitest";
import { archivesIn, zip } from "../../scripts/release/archive.ts";
import { openSigner } from "../../scripts/release/signer.ts";
import { nodeFiles } from "../../src/cli/install-node.ts";
import { isSteadySource } from "../../src/terraform/source.ts";
import { scratch } from "../dropin/mirror.ts";

const root = scratch();
function saved(name: string, content: string | Uint8Array): string {
  const file = join(mkdtempSync(join(root, "case-")), name);
  writeFileSync(file, content);
  return file;
}

const newKey = (options = {}) => generateKey({ userIDs: { name: "Test" }, ...options });
const { privateKey, publicKey } = await newKey();

test("a key as Windows saves it signs, and only its public half is given out", async () => {
  const signer = await openSigner(saved("key.asc", `\uFEFF${privateKey.replaceAll("\n", "\r\n")}`), undefined);
  const binary = Buffer.from("sums\n");
  const { signatures } = await verify({
    message: await createMessage({ binary }),
    signature: await readSignature({ binarySignature: await signer.sign(binary) }),
    verificationKeys: await readKey({ armoredKey: publicKey }),
  });
  expect(await signatures[0].verified).toBe(true);
  expect((await readKey({ armoredKey: signer.publicKey })).isPrivate()).toBe(false);
});

test.for([
  ["a public key", async () => publicKey, "It is a public key"],
  ["a binary key", async () => (await newKey({ format: "binary" })).privateKey, "not an ASCII-armored"],
  ["a key on one line", async () => privateKey.replaceAll("\n", " "), "or its line breaks are"],
  ["two keys", async () => privateKey + (await newKey()).privateKey, "more than one key"],
  ["another passphrase", async () => (await newKey({ passphrase: "other" })).privateKey, "Incorrect key passphrase"],
  [
    "an expired key",
    async () => (await newKey({ date: new Date(2020, 0), keyExpirationTime: 60 })).privateKey,
    "expired",
  ],
  ["a version 6 key", async () => (await newKey({ config: { v6Keys: true } })).privateKey, "version 6 key"],
] as const)("%s is refused", async ([, key, reason]) => {
  await expect(openSigner(saved("key.asc", await key()), "open")).rejects.toThrow(reason);
});

test.for([
  ["steady.zip", zip([]), "Its name is not like"],
  ["terraform-provider-steady_1.0.0_linux_arm64.zip", "Not Found", "invalid zip"],
  [
    "terraform-provider-steady_1.0.0_linux_arm64.zip",
    zip([{ name: "terraform-provider-steady_v0.9.0", bytes: new Uint8Array() }]),
    "holds no terraform-provider-steady_v1.0.0",
  ],
] as const)("a bad archive is refused: %$", ([name, content, reason]) => {
  expect(() => archivesIn(join(saved(name, content), ".."), "steady")).toThrow(reason);
});

test("a Node travels only if it is self-contained, and has its own licence", () => {
  const licence = saved("LICENSE", "Another program's terms.");
  const execPath = join(licence, "../bin/node");
  mkdirSync(join(execPath, ".."));
  writeFileSync(execPath, "node");
  const files = (variables: object) => nodeFiles({ execPath, config: { variables } });
  expect(() => files({})).toThrow("has no licence beside it");
  writeFileSync(licence, "Node.js is licensed for use as follows: …");
  expect(files({ node_shared: false }).map(({ name }) => name)).toEqual(["node", "NODE-LICENSE.txt"]);
  const linked = { node_shared: true, node_shared_zlib: "true", icu_gyp_path: "tools/icu/icu-system.gyp" };
  expect(() => files(linked)).toThrow("would lack (libnode, zlib, icu)");
});

test("Steady is known under any registry's host and namespace", () => {
  const ours = ["steady.local/gcp/steady", "example.com:8443/gcp/steady", "app.terraform.io/acme/steady"];
  const others = ["registry.terraform.io/hashicorp/google", "example.com/steady/google", "a.b/c/unsteady", "steady"];
  expect([...ours, ...others].filter(isSteadySource)).toEqual(ours);
});
