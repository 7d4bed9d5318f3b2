import type { CapabilityName } from "../../capabilities/capabilities";
import { hostOf } from "../../capabilities/net-policy";
import { changesIn, mayChangeData, onlyReads } from "../../capabilities/sql";
import { isHostKnown, type KnownText, pathParts, type TargetPart, UNKNOWN_TEXT } from "../../capabilities/target";
import { knownText } from "../../language/flow/known-values";
import type { GatewayCall, Program } from "../../language/flow/program";
import { compareUtf8 } from "../../language/lists";
import type { FileId, Location } from "../../language/location";
import { locateIn } from "../../language/module";
import { type Project, perProject } from "../project";
import { programOfMain } from "./programs";

/** One thing that a call can touch, and how. */
export interface Touch {
  readonly capability: CapabilityName;
  /** The host, the model or the path, or as much of its start as is known. `UNKNOWN_TEXT` is any, or there is none. */
  readonly target: KnownText;
  /** A request's port, if its URL names one that is not the usual one. */
  readonly port?: string | undefined;
  /** An HTTP method, or `read`, `list`, `write`, `append` or `delete`. Undefined for any method, and where there is none. */
  readonly action: string | undefined;
  /** For SQL that writes, what it does to which table, if that is known. */
  readonly change?: string | undefined;
  /** The first call that does so. */
  readonly location: Location;
}

/** The `change` of a statement such as `commit`, which is no plain read but changes no data itself. */
export const NO_CHANGE = "SQL that changes nothing";

/** What a run of the file's `main` can really touch, whatever it declares: each thing once, by capability and target. */
export const reachOf: (project: Project, source: FileId) => readonly Touch[] = perProject((project, source) => {
  const program = programOfMain(project, source);
  const touches = new Map<string, Touch>();
  for (const touch of program.calls.flatMap((call) => touchesOf(program, call))) {
    const key = `${touch.capability} ${showTarget(touch.target)} ${touch.port} ${touch.action} ${touch.change}`;
    if (!touches.has(key)) touches.set(key, touch);
  }
  return [...touches].sort(([left], [right]) => compareUtf8(left, right)).map(([, touch]) => touch);
});

const TOUCHES = new WeakMap<GatewayCall, readonly Touch[]>();

/** Each search for flows asks again, so the answer is kept for as long as the call's program. */
export function touchesOf(program: Program, call: GatewayCall): readonly Touch[] {
  const touches = TOUCHES.get(call) ?? findTouches(program, call);
  TOUCHES.set(call, touches);
  return touches;
}

function findTouches(program: Program, call: GatewayCall): Touch[] {
  const base: Touch = {
    capability: call.capability,
    target: UNKNOWN_TEXT,
    port: undefined,
    action: undefined,
    change: undefined,
    location: locateIn(call.owner, call.at),
  };
  const parts = new Map(program.targetOf(call));
  const texts = (part: TargetPart): KnownText[] => {
    const known = parts.get(part);
    if (typeof known === "string") return [{ text: known, isWhole: true }];
    return known?.map(knownText) ?? [UNKNOWN_TEXT];
  };
  const each = (targets: readonly Pick<Touch, "target" | "port">[], actions: readonly Touch["action"][]): Touch[] =>
    targets.flatMap((target) => [...new Set(actions)].map((action) => ({ ...base, ...target, action })));
  switch (call.capability) {
    case "net.fetch": {
      const methods = texts("method").map(({ text, isWhole }) => (isWhole ? text.toUpperCase() : undefined));
      return each(texts("url").map(hostIn), methods);
    }
    case "llm.call":
      return texts("model").map((target) => ({ ...base, target }));
    case "fs.read":
    case "fs.write": {
      const actions = texts("action").map(({ text, isWhole }) =>
        isWhole ? text || call.capability.slice(3) : undefined,
      );
      return each(texts("path").map(placeOf), actions);
    }
    case "db.query":
      return texts("sql").flatMap(({ text, isWhole }): Touch[] => {
        if (onlyReads(text, isWhole)) return [{ ...base, action: "read" }];
        const changes = mayChangeData(text, isWhole) === false ? [NO_CHANGE] : changesIn(text, isWhole);
        return (changes.length > 0 ? changes : [undefined]).map((change) => ({ ...base, action: "write", change }));
      });
    default:
      return [base];
  }
}

/** A target with `*` in place of what is not known of it. */
export function showTarget({ text, isWhole }: KnownText): string {
  return isWhole ? text : `${text}*`;
}

/** A few words, as in "POST api.example.com" and "write out/*". Undefined for a capability that has no target. */
export function describeTouch({ capability, target, port, action, change }: Touch): string | undefined {
  const shown = (noun: string): string => (target.isWhole || target.text ? showTarget(target) : `any ${noun}`);
  if (capability === "net.fetch") return `${action ?? "any method to"} ${shown("host")}${port ? `:${port}` : ""}`;
  if (capability === "llm.call") return shown("model");
  if (capability === "db.query") return action === "read" ? "SQL that reads" : (change ?? "any SQL");
  return capability.startsWith("fs.") ? `${action ?? "change"} ${shown("path")}` : undefined;
}

/** The folder that holds the path, for `allowed_roots`. Undefined if that is not known. */
export function folderOfPath(path: KnownText): string | undefined {
  const { text } = placeOf(path).target;
  if (text === "") return undefined;
  return text.endsWith("..") ? text : text.replace(/(^|(?<=^\/)|(?<!^)\/)[^/]*$/, "") || ".";
}

function hostIn(url: KnownText): Pick<Touch, "target" | "port"> {
  const host = isHostKnown(url) ? hostOf(url.text) : undefined;
  if (host === undefined) return { target: UNKNOWN_TEXT };
  return { target: { text: host, isWhole: true }, port: new URL(url.text).port || undefined };
}

/** The path in one spelling, or the folder that it is known to lie in. */
function placeOf(path: KnownText): Pick<Touch, "target"> {
  const { root, climbs, names } = pathParts(path);
  // With no name before it, the rest may climb anywhere.
  if (!path.isWhole && names.length === 0) return { target: UNKNOWN_TEXT };
  const text = root + "../".repeat(climbs) + names.join("/");
  return { target: path.isWhole ? { text: text || ".", isWhole: true } : { text: `${text}/`, isWhole: false } };
}
