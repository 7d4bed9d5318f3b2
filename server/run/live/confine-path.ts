import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { listOf } from "../../project/wording";
import { refusal } from "./failures";

/**
 * The real path, which lies in one of the roots; its last part need not exist. Whatever lies outside gets the same
 * refusal, so that a program cannot learn what exists there.
 */
export function confinePath(path: string, roots: readonly string[], lastLink: "follow" | "keep"): string {
  const realRoots = roots.flatMap((root) => realPathOf(root) ?? []);
  const confine = (real: string | undefined): string => {
    if (real !== undefined && realRoots.some((root) => contains(root, real))) return real;
    const absent = realRoots.length < roots.length ? ", of which those that do not exist are skipped" : "";
    const listed = listOf(roots, "and");
    throw refusal(`\`${path}\` is outside \`fs_policy.allowed_roots\` (${listed})${absent}`);
  };

  const whole = lastLink === "follow" ? realPathOf(path) : undefined;
  if (whole !== undefined) return confine(whole);
  const folder = realPathOf(dirname(path));
  if (folder === undefined) {
    confine(nearestExisting(dirname(path)));
    throw new Error(`the folder of \`${path}\` does not exist`);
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

function nearestExisting(path: string): string | undefined {
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    const real = realPathOf(dirname(folder));
    if (real !== undefined) return real;
  }
  return undefined;
}
