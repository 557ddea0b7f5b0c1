export const READ_ONLY_VARIABLE = "STEADY_READ_ONLY";

/** A spelling that we do not know counts as on, since a typo must not let a write through. */
export const isReadOnly = (env: NodeJS.ProcessEnv): boolean => !/^(|0|f|false)$/i.test(env[READ_ONLY_VARIABLE] ?? "");

export const WHY_READ_ONLY = `${READ_ONLY_VARIABLE} is set, so Steady refuses every write.`;
