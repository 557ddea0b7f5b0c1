const REDRAW_MS = 250;
/** Seldom enough for a CI log, and often enough for a runner that ends silent jobs. */
const LOG_MS = 10_000;

/** Says on standard error what a long command is doing. */
export class Progress {
  private readonly inPlace = process.stderr.isTTY;
  private readonly timer = setInterval(() => this.show(), this.inPlace ? REDRAW_MS : LOG_MS).unref();
  private stage = "";
  private since = 0;
  /** How far the stage has got: "120 objects read". */
  detail = "";

  begin(stage: string): void {
    [this.stage, this.detail, this.since] = [stage, "", Date.now()];
    this.show();
  }

  end(): void {
    clearInterval(this.timer);
    if (this.inPlace) process.stderr.write("\r\x1b[K");
  }

  private show(): void {
    if (!this.stage) return;
    const seconds = Math.floor((Date.now() - this.since) / 1000);
    const line = `${this.stage}${this.detail && `: ${this.detail}`}${seconds > 0 ? ` (${seconds} s)` : ""}`;
    process.stderr.write(this.inPlace ? `\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}` : `${line}\n`);
  }
}
