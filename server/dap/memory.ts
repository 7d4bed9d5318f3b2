import { memoryLimitMessage, PROCESS_LIMITS } from "../run/process/messages";

/** Programs and expressions run in the adapter's own process, which must outlive one that takes too much. */
export function memoryExcess(): string | undefined {
  return process.memoryUsage.rss() > PROCESS_LIMITS.memoryMiB * 2 ** 20
    ? memoryLimitMessage(PROCESS_LIMITS)
    : undefined;
}
