import type { CapabilityName } from "./capabilities";

/** The parts of a call that say what it touches. `action` tells appending, deleting and listing from the plain call. */
export type TargetPart = "url" | "method" | "model" | "path" | "action" | "sql";

/** A text, or before a run as much of its start as is known. */
export interface KnownText {
  readonly text: string;
  readonly isWhole: boolean;
}

export const UNKNOWN_TEXT: KnownText = { text: "", isWhole: false };

/** Where a call has a part: at an argument's index, or implied as that text. Undefined if its signature does not show it. */
export type TargetLayout = readonly (readonly [part: TargetPart, source: number | string | undefined])[];

/** The count includes what a builtin adds for the gateway, as `fs_delete(path)` passes `(path, "", "delete")`. */
export function targetLayout(capability: CapabilityName, argumentCount: number): TargetLayout {
  const at = (index: number): number | undefined => (index < argumentCount ? index : undefined);
  switch (capability) {
    case "net.fetch":
      return [
        ["url", at(0)],
        ["method", argumentCount === 1 ? "GET" : argumentCount === 3 || argumentCount === 4 ? 1 : undefined],
      ];
    case "llm.call":
      // A call with only a prompt takes the model of `--model`, which the live handlers judge.
      return argumentCount === 1 ? [] : [["model", at(1)]];
    case "fs.read":
    case "fs.write":
      return [
        ["path", at(0)],
        ["action", at(capability === "fs.read" ? 1 : 2) ?? ""],
      ];
    case "db.query":
      return [["sql", at(0)]];
    default:
      return [];
  }
}

/** The HTTP method of a `net.fetch` call with these plain arguments, in upper case. */
export function methodOf(values: readonly unknown[]): string | undefined {
  const source = targetLayout("net.fetch", values.length).find(([part]) => part === "method")?.[1];
  const method = typeof source === "number" ? values[source] : source;
  return typeof method === "string" ? method.toUpperCase() : undefined;
}

/** Whatever follows such a start cannot change the host or the port. */
const PAST_THE_HOST = /^https?:\/\/[^/?#\\\s]+[/?#]/i;

export function isHostKnown({ text, isWhole }: KnownText): boolean {
  return isWhole || PAST_THE_HOST.test(text);
}

/** A path as it is written, with `.` and `..` worked out. Links are not followed. */
export interface PathParts {
  /** `/` or a drive; empty for a path from the working folder. */
  readonly root: string;
  /** How many folders it first climbs. */
  readonly climbs: number;
  readonly names: readonly string[];
}

/** Of a path whose start alone is known, the folder that it is known to lie in. */
export function pathParts({ text, isWhole }: KnownText): PathParts {
  const root = /^(?:[a-z]:)?[/\\]/i.exec(text)?.[0] ?? "";
  const written = text.slice(root.length).split(/[/\\]/);
  const names: string[] = [];
  let climbs = 0;
  for (const name of isWhole ? written : written.slice(0, -1)) {
    if (name === "..") climbs += names.pop() === undefined && root === "" ? 1 : 0;
    else if (name !== "" && name !== ".") names.push(name);
  }
  return { root: root.replace("\\", "/").toUpperCase(), climbs, names };
}

/** Whether a `..` follows a name. Such a path could leave the folder that its start names. */
export function turnsBack({ text, isWhole }: KnownText): boolean {
  if (!text.includes("..")) return false;
  const written = text.replace(/^[a-z]:(?=[/\\])/i, "").split(/[/\\]/);
  const firstName = written.findIndex((name) => !/^\.{0,2}$/.test(name));
  return firstName >= 0 && written.slice(firstName, isWhole ? undefined : -1).includes("..");
}
