import {
  appendFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  type Stats,
  statSync,
  truncateSync,
  unlinkSync,
} from "node:fs";
import type { FsPolicy } from "../../capabilities/policy";
import { decodeData } from "../../host/decode-text";
import { replaceFile } from "../../host/replace-file";
import { errorCode, systemReason } from "../../host/system-error";
import { confinePath } from "./confine-path";
import { refusal } from "./failures";

const MAX_PATH_LENGTH = 32_767;

export function readText(policy: FsPolicy | undefined, path: string): string {
  return confined(policy, path, "read", (real, { maxReadBytes }) => {
    // A file may grow, and some that the system makes up claim to be empty.
    const bytes = regularFile(statSync(real), path).size > maxReadBytes ? undefined : readFileSync(real);
    if (!bytes || bytes.length > maxReadBytes) {
      throw new Error(`\`${path}\` is larger than ${maxReadBytes} bytes (\`fs_policy.max_read_bytes\`)`);
    }
    return decodeData(bytes, `\`${path}\``);
  });
}

export function listFolder(policy: FsPolicy | undefined, path: string): string[] {
  return confined(policy, path, "list", (real, { maxListEntries }) => {
    const names = readdirSync(real, { encoding: "buffer" });
    if (names.length > maxListEntries) {
      throw new Error(`\`${path}\` has more than ${maxListEntries} entries (\`fs_policy.max_list_entries\`)`);
    }
    return names.sort(Buffer.compare).map((name) => decodeData(name, `a name in \`${path}\``));
  });
}

export function writeText(policy: FsPolicy | undefined, path: string, text: string): true {
  return confined(policy, path, "write", (real) => {
    existingFile(real, path);
    replaceFile(real, text);
    return true;
  });
}

export function appendText(policy: FsPolicy | undefined, path: string, text: string): true {
  return confined(policy, path, "append to", (real) => {
    const before = existingFile(real, path);
    if (!before) return writeText(policy, path, text);
    try {
      appendFileSync(real, text);
    } catch (error) {
      if (statSync(real).size > before.size) truncateSync(real, before.size);
      throw error;
    }
    return true;
  });
}

export function deleteFile(policy: FsPolicy | undefined, path: string): true {
  return confined(policy, path, "delete", (real, { allowDelete }) => {
    if (!allowDelete) throw refusal("deleting needs `fs_policy.allow_delete`");
    if (lstatSync(real).isDirectory()) throw new Error(`\`${path}\` is a folder, and only files are deleted`);
    unlinkSync(real);
    return true;
  });
}

function confined<Result>(
  policy: FsPolicy | undefined,
  path: string,
  verb: "read" | "list" | "write" | "append to" | "delete",
  act: (real: string, policy: FsPolicy) => Result,
): Result {
  if (!policy) {
    const reason = "the policy has no `fs_policy`; a live run needs a policy file with `fs_policy.allowed_roots`";
    throw refusal(reason);
  }
  if (path === "" || path.includes("\0") || path.length > MAX_PATH_LENGTH) {
    throw new Error("a path may not be empty, hold a NUL character or be longer than any system allows");
  }
  try {
    const real = confinePath(path, policy.allowedRoots, verb === "delete" ? "keep" : "follow");
    // The real path has lost this ending, and would name a file.
    if (verb !== "list" && /\/\.?$/.test(path)) throw new Error(`\`${path}\` names a folder, not a file`);
    return act(real, policy);
  } catch (error) {
    throw errorCode(error) === undefined ? error : new Error(`cannot ${verb} \`${path}\`: ${systemReason(error)}`);
  }
}

function existingFile(real: string, path: string): Stats | undefined {
  const stats = statSync(real, { throwIfNoEntry: false });
  return stats && regularFile(stats, path);
}

function regularFile(stats: Stats, path: string): Stats {
  if (stats.isFile()) return stats;
  throw new Error(`\`${path}\` is ${stats.isDirectory() ? "a folder" : "not a regular file"}`);
}
