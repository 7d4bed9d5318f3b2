// The files in which runs are put on record. They need Node, so the engine reaches them through its host.
import { userInfo } from "node:os";
import { createLogFile, readLogFile } from "./log-file";
import { Store } from "./store";
import { verifyBundle } from "./verify-bundle";
import { Bundle, isSealed } from "./write-bundle";

export const RECORDS = { createLogFile, readLogFile, Store, Bundle, isSealed, verifyBundle, systemUser };

export type Records = typeof RECORDS;

/** A container's user may have no name. */
function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    return process.env.USER ?? `uid ${process.getuid?.()}`;
  }
}
