// The order in which an engine works through its nodes.

export interface Node {
  name: string;
  /** The names of the nodes that must have succeeded first. Those that do not exist are passed over. */
  after: string[];
  /** False after an error. */
  run(): Promise<boolean>;
}

export interface Schedule {
  /** How many nodes run at once, as with `-parallelism`. */
  slots: number;
  /** Picks among the nodes that are ready. */
  pick<T>(ready: readonly T[]): T;
}

/** Without a schedule, the nodes run one by one as listed, up to the first error. */
export async function walkGraph(nodes: Node[], goesOn: () => boolean, schedule?: Schedule): Promise<void> {
  if (!schedule) {
    for (const node of nodes) if (!goesOn() || !(await node.run())) return;
    return;
  }
  const unfinished = new Set(nodes.map(({ name }) => name));
  const waiting = new Set(nodes);
  const running = new Set<Promise<void>>();
  for (;;) {
    const ready = [...waiting].filter(({ after }) => after.every((name) => !unfinished.has(name)));
    if (ready.length > 0 && running.size < schedule.slots && goesOn()) {
      const node = schedule.pick(ready);
      waiting.delete(node);
      const work = node.run().then((succeeded) => {
        if (succeeded) unfinished.delete(node.name);
        running.delete(work);
      });
      running.add(work);
    } else if (running.size > 0) await Promise.race(running);
    else return;
  }
}
