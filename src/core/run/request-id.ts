import { randomUUID } from "node:crypto";

// Stored in Google's operation log and read by every later release, so it can never change.
const PAUSE_PREFIX = "57ead100-57a9";

/** The stop of a restart is marked, so that any machine can tell that Steady owes the start. */
export const newRequestId = (isPause = false): string =>
  isPause ? PAUSE_PREFIX + randomUUID().slice(PAUSE_PREFIX.length) : randomUUID();

export const isPauseRequest = (requestId: string): boolean => requestId.startsWith(PAUSE_PREFIX);
