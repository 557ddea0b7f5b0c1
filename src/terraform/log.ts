export type Log = (level: "debug" | "info" | "error", message: string) => void;

/** Writes the JSON lines that the CLI merges into its own log. Silent unless the user has asked for that log. */
export function openLog(env: NodeJS.ProcessEnv, write: (line: string) => void): Log {
  const wanted = env.TF_LOG_PROVIDER || env.TF_LOG;
  if (!wanted || wanted.toLowerCase() === "off") return () => {};
  return (level, message) => {
    // The CLI parses the time only with six decimals.
    const timestamp = new Date().toISOString().replace("Z", "000Z");
    write(`${JSON.stringify({ "@level": level, "@message": message, "@timestamp": timestamp })}\n`);
  };
}

export function toStderr(line: string): void {
  // The pipe breaks if the CLI is killed, and work under way must go on.
  if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => {});
  process.stderr.write(line);
}
