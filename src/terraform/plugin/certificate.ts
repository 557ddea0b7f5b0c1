// The DER is written here because a certificate library adds about 70 ms to each of the CLI's launches.
import { generateKeyPairSync, randomBytes, sign } from "node:crypto";

export interface Identity {
  /** PEM. */
  key: string;
  cert: string;
  der: Buffer;
}

const HOST = "localhost";
const DAY_MS = 86_400_000;

function element(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Uint8Array[]) => element(0x30, ...parts);
const integer = (...bytes: number[]) => element(0x02, Buffer.from(bytes));
const objectId = (hex: string) => element(0x06, Buffer.from(hex, "hex"));

/** X.509 wants two-digit years until 2049, and four after. */
function time(ms: number): Buffer {
  const digits = `${new Date(ms).toISOString().replace(/\D/g, "").slice(0, 14)}Z`;
  return digits < "2050" ? element(0x17, Buffer.from(digits.slice(2))) : element(0x18, Buffer.from(digits));
}

/** A throwaway P-256 key, with a self-signed certificate for localhost. */
export function createIdentity(): Identity {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const ecdsaWithSha256 = sequence(objectId("2a8648ce3d040302"));
  const commonName = sequence(element(0x31, sequence(objectId("550403"), element(0x0c, Buffer.from(HOST)))));
  const alternativeName = sequence(objectId("551d11"), element(0x04, sequence(element(0x82, Buffer.from(HOST)))));
  const signed = sequence(
    element(0xa0, integer(2)), // X.509 version 3
    integer(1, ...randomBytes(15)),
    ecdsaWithSha256,
    commonName,
    sequence(time(Date.now() - DAY_MS), time(Date.now() + 365 * DAY_MS)),
    commonName,
    publicKey.export({ type: "spki", format: "der" }),
    element(0xa3, sequence(alternativeName)),
  );
  const der = sequence(signed, ecdsaWithSha256, element(0x03, Buffer.from([0]), sign("sha256", signed, privateKey)));
  const lines = der.toString("base64").replace(/.{1,64}/g, "$&\n");
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`,
    der,
  };
}
