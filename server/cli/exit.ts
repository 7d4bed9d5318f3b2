export const EXIT = { fine: 0, failed: 1, usage: 2, paused: 3 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];
