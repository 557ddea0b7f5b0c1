import { expect } from "vitest";
import { open } from "./client.ts";

export const PLACE = "projects/p/locations/us-central1-a";
export const DEMO = `${PLACE}/clusters/demo`;
export const POOL = `${DEMO}/nodePools/web`;

/** An emulator with one pool, and a bare HTTP client for GKE. */
export async function gke(pool = { initialNodeCount: 1 }) {
  const { emulator, read: readCompute } = await open();
  if (pool) emulator.add(POOL, pool);
  const send = async (verb, path, body = undefined) => {
    const request = { method: verb, headers: { authorization: "Bearer x" }, body: JSON.stringify(body) };
    return (await fetch(`${emulator.url}/container/v1/${path}`, request)).json();
  };
  const read = (path) => send("GET", path);
  const poll = (operation) => read(`projects/p/locations/${operation.zone}/operations/${operation.name}`);
  const attempt = async (verb, path, body = undefined) => {
    const operation = await send(verb, path, body);
    expect(operation.error).toBeUndefined();
    return poll(operation);
  };
  const change = async (verb, path, body = undefined) => {
    const operation = await attempt(verb, path, body);
    expect([operation.status, operation.error]).toEqual(["DONE", undefined]);
    return emulator.mutations().at(-1).nodes;
  };
  const refusal = async (verb, path, body = undefined) => {
    const { error } = await send(verb, path, body);
    return `${error?.code} ${error?.status}: ${error?.message}`;
  };
  return { emulator, send, read, readCompute, poll, attempt, change, refusal };
}
