import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Turns } from "../../src/terraform/dropin/turns.ts";
import { scratch } from "./mirror.ts";

const root = scratch();

function open(name: string) {
  const stop = new AbortController();
  const turns = new Turns({ TF_DATA_DIR: join(root, name) }, stop.signal);
  const begun: string[] = [];
  /** Work that runs until it is told to finish. */
  const start = (label: string, type: string, object) => {
    let finish = () => {};
    const finished = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const done = turns.take(type, object, () => begun.push(label) && finished);
    return () => {
      finish();
      return done;
    };
  };
  return {
    stop,
    begun,
    folder: join(root, name, "steady-turns"),
    pool: (label, cluster = "projects/p/locations/l/clusters/demo") =>
      start(label, "google_container_node_pool", { cluster }),
    cluster: () => start("cluster", "google_container_cluster", { name: "demo" }),
  };
}

test("pools share a turn, and a cluster goes between the earlier ones and the later", async () => {
  const { begun, folder, pool, cluster } = open("order");
  const [a, b, whole, late, other] = [pool("a"), pool("b", "demo"), cluster(), pool("late"), pool("other", "demo-2")];
  expect(begun).toEqual(["a", "b", "other"]);
  await Promise.all([a(), b(), whole(), late(), other()]);
  expect([begun.slice(3), readdirSync(folder)]).toEqual([["cluster", "late"], []]);
});

test("a process that has gone holds no turn, and Stop ends a wait", async () => {
  const { begun, folder, stop, pool, cluster } = open("stop");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${process.ppid}.demo.pool.${spawnSync("true").pid}.0`), "");
  const [whole, waiting] = [cluster(), pool("waiting")];
  stop.abort();
  await expect(waiting()).rejects.toThrow("was not begun");
  await whole();
  expect(begun).toEqual(["cluster"]);
});
