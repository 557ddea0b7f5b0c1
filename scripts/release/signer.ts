// The maintainer's OpenPGP key. No message quotes the file, which is a secret.
import { readFileSync } from "node:fs";
import { createMessage, decryptKey, readKey, readPrivateKeys, readSignature, sign, verify } from "openpgp";
import { InputError, messageOf } from "../../src/core/diagnostic.ts";

export const PASSPHRASE = "STEADY_SIGNING_PASSPHRASE";
const EXPORT = "Give what `gpg --armor --export-secret-keys ID` prints.";

export interface Signer {
  keyId: string;
  /** ASCII-armored. */
  publicKey: string;
  /** A detached, binary signature. */
  sign(bytes: Uint8Array): Promise<Uint8Array>;
}

/** Throws `InputError` unless the key can sign now. */
export async function openSigner(file: string, passphrase: string | undefined): Promise<Signer> {
  try {
    const signer = await signerOf(new TextDecoder().decode(readFileSync(file)), passphrase);
    await tryOut(signer);
    return signer;
  } catch (cause) {
    throw new InputError(`Cannot sign with ${file}`, messageOf(cause));
  }
}

/** A key with a damaged secret may still sign, and every `init` would then fail. */
async function tryOut(signer: Signer): Promise<void> {
  const binary = new Uint8Array(1);
  const signature = await readSignature({ binarySignature: await signer.sign(binary) });
  const verificationKeys = await readKey({ armoredKey: signer.publicKey });
  await verify({ message: await createMessage({ binary }), signature, verificationKeys, expectSigned: true });
}

async function signerOf(text: string, passphrase: string | undefined): Promise<Signer> {
  const blocks = text.match(/-----BEGIN PGP PRIVATE KEY BLOCK-----/g) ?? [];
  if (blocks.length === 0) {
    const what = text.includes("BEGIN PGP PUBLIC KEY")
      ? "is a public key"
      : "is not an ASCII-armored private key in UTF-8";
    throw new Error(`It ${what}. ${EXPORT}`);
  }
  const keys = await readPrivateKeys({ armoredKeys: text }).catch(() => {
    throw new Error(`The key in it is damaged, or its line breaks are. ${EXPORT}`);
  });
  const [stored] = keys;
  if (!stored || keys.length > 1 || blocks.length > 1) throw new Error(`It holds more than one key. ${EXPORT}`);
  if (stored.keyPacket.version !== 4) {
    throw new Error(`It is a version ${stored.keyPacket.version} key, and older engines read only version 4.`);
  }
  if (!stored.isDecrypted() && !passphrase) throw new Error(`The key has a passphrase. Put it in ${PASSPHRASE}.`);
  const key = stored.isDecrypted() ? stored : await decryptKey({ privateKey: stored, passphrase });
  return {
    keyId: key.getKeyID().toHex().toUpperCase(),
    publicKey: key.toPublic().armor(),
    sign: async (binary) =>
      sign({ message: await createMessage({ binary }), signingKeys: key, detached: true, format: "binary" }),
  };
}
