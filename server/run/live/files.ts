import { isUtf8 } from "node:buffer";
import {
  appendFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
  truncateSync,
  unlinkSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import type { FsPolicy } from "../../capabilities/policy";
import { decodeData } from "../../host/decode-text";
import { isDraft, replaceFile } from "../../host/replace-file";
import { errorCode, systemReason } from "../../host/system-error";
import { quotedList } from "../../protocol/text";
import { HandlerFailure } from "../../vm/handlers";
import { checkStringSize } from "../../vm/limits";
import { STRING } from "../../vm/value-type";
import type { Bytes } from "../../vm/values/text";
import { TypedValue } from "../../vm/values/value";
import { failure, refusal } from "../failures";

const MAX_PATH_LENGTH = 32_767;

/** What the run itself rests on, which a root does not open. */
interface GuardedPaths {
  readonly hidden: readonly string[];
  readonly readOnly: readonly string[];
}

type Verb = "read" | "list" | "write" | "append to" | "delete";

/** The file calls. The gateway has judged a path as it is written; here it is judged by where its links lead. */
export class Files {
  private readonly hidden: readonly string[];
  private readonly readOnly: readonly string[];

  constructor(
    private readonly policy: FsPolicy | undefined,
    guarded: GuardedPaths,
  ) {
    this.hidden = guarded.hidden.map(futurePathOf);
    this.readOnly = guarded.readOnly.map(futurePathOf);
  }

  read(path: string): TypedValue {
    return this.confined(path, "read", (real, { maxReadBytes }) => {
      // A file may grow, and some that the system makes up claim to be empty.
      const bytes = regularFile(statSync(real), path).size > maxReadBytes ? undefined : readFileSync(real);
      if (!bytes || bytes.length > maxReadBytes) {
        throw failure(`\`${path}\` is larger than ${maxReadBytes} bytes (\`fs_policy.max_read_bytes\`)`);
      }
      // A String is UTF-8 already, so the bytes need only be checked, which is many times as quick as decoding them.
      if (!isUtf8(bytes)) throw failure(`\`${path}\` is not UTF-8 text`);
      checkStringSize(bytes.length);
      return new TypedValue(bytes.toString("latin1") as Bytes, STRING);
    });
  }

  list(path: string): string[] {
    return this.confined(path, "list", (real, { maxListEntries }) => {
      // A draft is half a file, of a write that is under way or was killed.
      const names = readdirSync(real, { encoding: "buffer" }).filter((name) => !isDraft(name.toString()));
      if (names.length > maxListEntries) {
        throw failure(`\`${path}\` has more than ${maxListEntries} entries (\`fs_policy.max_list_entries\`)`);
      }
      return names.sort(Buffer.compare).map((name) => decodeData(name, `a name in \`${path}\``));
    });
  }

  write(path: string, text: string): true {
    return this.confined(path, "write", (real) => {
      existingFile(real, path);
      replaceFile(real, text);
      return true;
    });
  }

  append(path: string, text: string): true {
    return this.confined(path, "append to", (real) => {
      const before = existingFile(real, path);
      if (!before) return this.write(path, text);
      try {
        appendFileSync(real, text);
      } catch (error) {
        if (statSync(real).size > before.size) truncateSync(real, before.size);
        throw error;
      }
      return true;
    });
  }

  delete(path: string): true {
    return this.confined(path, "delete", (real) => {
      if (lstatSync(real).isDirectory()) throw failure(`\`${path}\` is a folder, and only files are deleted`);
      unlinkSync(real);
      return true;
    });
  }

  private confined<Result>(path: string, verb: Verb, act: (real: string, policy: FsPolicy) => Result): Result {
    const { policy } = this;
    if (!policy)
      throw refusal("the policy has no `fs_policy`; a live run needs a policy file with `fs_policy.allowed_roots`");
    if (path === "" || path.includes("\0") || path.length > MAX_PATH_LENGTH) {
      throw failure("a path may not be empty, hold a NUL character or be longer than any system allows");
    }
    try {
      const real = confinePath(path, policy.allowedRoots, verb === "delete" ? "keep" : "follow");
      this.requireUnguarded(path, real, verb);
      // The real path has lost this ending, and would name a file.
      if (verb !== "list" && /\/\.?$/.test(path)) throw failure(`\`${path}\` names a folder, not a file`);
      return act(real, policy);
    } catch (error) {
      if (error instanceof HandlerFailure) throw error;
      throw failure(`${errorCode(error) === undefined ? "" : `cannot ${verb} \`${path}\`: `}${systemReason(error)}`);
    }
  }

  private requireUnguarded(path: string, real: string, verb: Verb): void {
    if (this.hidden.some((folder) => contains(folder, real))) {
      throw refusal(`\`${path}\` is among the records of runs, which no file call may reach`);
    }
    if (verb === "read" || verb === "list") return;
    // Removing a link would let a later write put another file in its place.
    const target = verb === "delete" && lstatSync(real).isSymbolicLink() ? realPathOf(real) : undefined;
    const isCutOff = target !== undefined && [...this.hidden, ...this.readOnly].some((each) => contains(target, each));
    if (isCutOff || this.readOnly.some((each) => contains(each, real))) {
      throw refusal(`this run rests on \`${path}\`, so no file call may change it`);
    }
  }
}

function existingFile(real: string, path: string): Stats | undefined {
  const stats = statSync(real, { throwIfNoEntry: false });
  return stats && regularFile(stats, path);
}

function regularFile(stats: Stats, path: string): Stats {
  if (stats.isFile()) return stats;
  throw failure(`\`${path}\` is ${stats.isDirectory() ? "a folder" : "not a regular file"}`);
}

/**
 * The real path, which lies in one of the roots; its last part need not exist. Whatever lies outside gets the same
 * refusal, so that a program cannot learn what exists there.
 */
function confinePath(path: string, roots: readonly string[], lastLink: "follow" | "keep"): string {
  const realRoots = roots.flatMap((root) => realPathOf(root) ?? []);
  const confine = (real: string | undefined): string => {
    if (real !== undefined && realRoots.some((root) => contains(root, real))) return real;
    const absent = realRoots.length < roots.length ? ", of which those that do not exist are skipped" : "";
    const listed = quotedList(roots, "and");
    throw refusal(`\`${path}\` is outside \`fs_policy.allowed_roots\` (${listed})${absent}`);
  };

  const whole = lastLink === "follow" ? realPathOf(path) : undefined;
  if (whole !== undefined) return confine(whole);
  const folder = realPathOf(dirname(path));
  if (folder === undefined) {
    confine(nearestExisting(path).real);
    throw failure(`the folder of \`${path}\` does not exist`);
  }
  const entry = confine(join(folder, basename(path)));
  // A link that leads nowhere yet would be followed by a write.
  if (lastLink === "follow" && lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) confine(undefined);
  return entry;
}

function contains(root: string, path: string): boolean {
  const route = relative(root, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

/** Only the native function reads `link/..` as the system does. */
function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** The real path of the longest start of `path` that exists, and the rest. */
function nearestExisting(path: string): { readonly real: string; readonly rest: string } {
  const missing: string[] = [];
  for (let known = path; ; known = dirname(known)) {
    const real = realPathOf(known);
    if (real !== undefined || known === dirname(known))
      return { real: real ?? known, rest: missing.reverse().join(sep) };
    missing.push(basename(known));
  }
}

/** The real path, or what it will be once the parts that are missing have been made. */
function futurePathOf(path: string): string {
  const { real, rest } = nearestExisting(path);
  return join(real, rest);
}
