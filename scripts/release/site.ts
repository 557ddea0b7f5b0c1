// From a folder of archives: each version's sums, signature and manifest, and a static site that serves them all.
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { digestOf } from "../../src/terraform/dropin/files.ts";
import { PROTOCOL } from "../../src/terraform/plugin/serve.ts";
import { type Archive, stemOf } from "./archive.ts";
import type { Signer } from "./signer.ts";

export const SITE = "site";
const DISCOVERY = ".well-known/terraform.json";
const PROTOCOLS = [`${PROTOCOL}.0`];

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

export const isSigned = (out: string): boolean => existsSync(join(out, SITE, DISCOVERY));

/** `source` is the provider's address in the mirror. Without a signer there is no registry. It deletes nothing. */
export async function publish(out: string, source: string, archives: Archive[], signer?: Signer): Promise<void> {
  const [, namespace, type = ""] = source.split("/");
  const [mirror, registry] = [`mirror/${source}`, `v1/providers/${namespace}/${type}`];
  const place = (path: string) => {
    mkdirSync(dirname(join(out, SITE, path)), { recursive: true });
    return join(out, SITE, path);
  };
  const serve = (path: string, value: object) => writeFileSync(place(path), json(value));
  // Relative links, so that the site works under any host name.
  const link = (from: string, name: string) => posix.relative(posix.dirname(from), `files/${name}`);
  const offer = (name: string) => copyFileSync(join(out, name), place(`files/${name}`));

  const versions = [...new Set(archives.map(({ version }) => version))].map((version) => ({
    version,
    builds: archives.filter((archive) => archive.version === version),
  }));
  for (const { version, builds } of versions) {
    const written = await writeSums(out, stemOf(type, version), builds, signer);
    for (const name of [...builds.map(({ name }) => name), ...Object.values(written)]) offer(name);

    const listing = `${mirror}/${version}.json`;
    const entries = builds.map(({ name, os, arch, h1, sha256 }) => [
      `${os}_${arch}`,
      { url: link(listing, name), hashes: [h1, `zh:${sha256}`] },
    ]);
    serve(listing, { archives: Object.fromEntries(entries) });
    if (!signer || !written.signature) continue;
    for (const { name, os, arch, sha256 } of builds) {
      const path = `${registry}/${version}/download/${os}/${arch}`;
      serve(path, {
        protocols: PROTOCOLS,
        os,
        arch,
        filename: name,
        download_url: link(path, name),
        shasums_url: link(path, written.sums),
        shasums_signature_url: link(path, written.signature),
        shasum: sha256,
        signing_keys: { gpg_public_keys: [{ key_id: signer.keyId, ascii_armor: signer.publicKey }] },
      });
    }
  }

  // The lists come last, so that they never name what is not there yet.
  serve(`${mirror}/index.json`, { versions: Object.fromEntries(versions.map(({ version }) => [version, {}])) });
  if (!signer) return;
  const listed = versions.map(({ version, builds }) => ({
    version,
    protocols: PROTOCOLS,
    platforms: builds.map(({ os, arch }) => ({ os, arch })),
  }));
  serve(`${registry}/versions`, { versions: listed });
  writeFileSync(place("signing-key.asc"), signer.publicKey);
  serve(DISCOVERY, { "providers.v1": "/v1/providers/" });
}

/** Gives the names of the files. */
async function writeSums(out: string, stem: string, builds: Archive[], signer: Signer | undefined) {
  const [manifest, sums, signature] = [`${stem}_manifest.json`, `${stem}_SHA256SUMS`, `${stem}_SHA256SUMS.sig`];
  const described = json({ version: 1, metadata: { protocol_versions: PROTOCOLS } });
  const summed = [...builds, { name: manifest, sha256: digestOf(described) }];
  writeFileSync(join(out, manifest), described);
  writeFileSync(join(out, sums), summed.map(({ name, sha256 }) => `${sha256}  ${name}\n`).join(""));
  if (signer) writeFileSync(join(out, signature), await signer.sign(readFileSync(join(out, sums))));
  return { manifest, sums, ...(signer && { signature }) };
}
