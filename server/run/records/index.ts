// The files in which runs are put on record. They need Node, so the engine reaches them through its host.
import { createLogFile, readLogFile } from "./log-file";
import { verifyBundle } from "./verify-bundle";
import { openBundle } from "./write-bundle";

export const RECORDS = { createLogFile, readLogFile, openBundle, verifyBundle };

export type Records = typeof RECORDS;
