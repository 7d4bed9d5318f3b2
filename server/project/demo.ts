import type { Node } from "jsonc-parser";
import { type CapabilityName, findCapability } from "../capabilities/capabilities";
import type { FileId, Location } from "../language/location";
import type { FileProblem, JsonDocument } from "./json/document";
import { anchorOf, itemsOf, numberOf, propertiesOf, stringOf, valueAt, writtenText } from "./json/nodes";
import { arrayOf, CAPABILITY, type Field, type Format, recordOf, type Shape, TEXT } from "./json/shape";

/** A `demo.json`: the user's own answers for demo runs. */
export interface Demo {
  readonly file: FileId;
  readonly json: JsonDocument;
  /** In the order written; the first that matches a call answers it. */
  readonly answers: readonly DemoAnswer[];
  readonly problems: readonly FileProblem[];
}

/** Plain data, so that it can be sent to the run process. */
export type DemoAnswer = {
  readonly capability: CapabilityName;
  /** What the call's first arguments must be. */
  readonly args: readonly PlainJson[];
  /** The `result` or the `error`. */
  readonly location: Location;
} & (
  | {
      readonly kind: "result";
      readonly result: PlainJson;
      /** A request's `result` that is an object or an array, as JSON text. It is the body for a call that gives text. */
      readonly jsonBody?: string;
      readonly reply?: DemoReply;
    }
  | { readonly kind: "error"; readonly error: string }
);

/** For a request, whose `result` is then the body. */
interface DemoReply {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
}

/** A number written without a fraction or an exponent is a bigint. An object is a Map. */
export type PlainJson = null | boolean | bigint | number | string | PlainJson[] | Map<string, PlainJson>;

/** `root` is the object that holds the answers, which in a scenario is not the whole file. */
export function readDemo(json: JsonDocument, root: Node | null | undefined = json.root): Demo {
  const answers: DemoAnswer[] = [];
  const problems = [...json.problems];
  for (const { key, value } of propertiesOf(root ?? undefined)) {
    const capability = findCapability(key.value)?.name;
    for (const entry of itemsOf(value)) {
      const result = valueAt(entry, "result");
      const error = valueAt(entry, "error");
      const ofReply = valueAt(entry, "status") ?? valueAt(entry, "headers");
      const outcome = error ?? result ?? ofReply;
      if (entry.type !== "object") continue;
      if (ofReply && (error || (capability && capability !== "net.fetch"))) {
        const fact = error
          ? "An `error` means that no reply came, so it has no `status` or `headers`."
          : "Only an answer for `net.fetch` has a `status` or `headers`.";
        problems.push({ kind: "bad-value", severity: "error", location: anchorOf(json, ofReply), fact });
      } else if (!outcome || (result && error)) {
        problems.push({
          kind: "bad-value",
          severity: "error",
          location: anchorOf(json, error ?? entry),
          fact: `An answer needs either \`result\` or \`error\`${outcome ? ", not both" : ""}.`,
        });
      } else if (capability) {
        const args = itemsOf(valueAt(entry, "args")).map((argument) => plainJson(json, argument));
        const answer = { capability, args, location: anchorOf(json, outcome) };
        const body = result ? plainJson(json, result) : "";
        const isJsonBody = result && capability === "net.fetch" && typeof body === "object" && body !== null;
        const extras = {
          ...(isJsonBody && { jsonBody: withoutLayout(writtenText(json, result)) }),
          ...(ofReply && { reply: replyOf(entry) }),
        };
        if (error) answers.push({ ...answer, kind: "error", error: stringOf(error) ?? "" });
        else answers.push({ ...answer, kind: "result", result: body, ...extras });
      }
    }
  }
  return { file: json.file, json, answers, problems };
}

/** Numbers and escapes stay as they are written, and the file's line ends and indentation make no difference. */
function withoutLayout(text: string): string {
  return text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, "$1");
}

function replyOf(entry: Node): DemoReply {
  const headers = propertiesOf(valueAt(entry, "headers")).map(({ key, value }) => [
    key.value.toLowerCase(),
    stringOf(value) ?? "",
  ]);
  return { status: numberOf(valueAt(entry, "status")) ?? 200, headers: Object.fromEntries(headers) };
}

export function plainJson(json: JsonDocument, node: Node): PlainJson {
  switch (node.type) {
    case "array":
      return itemsOf(node).map((item) => plainJson(json, item));
    case "object":
      return new Map(propertiesOf(node).map(({ key, value }) => [key.value, plainJson(json, value as Node)]));
    case "number":
      return /[.e]/i.test(writtenText(json, node)) ? node.value : BigInt(writtenText(json, node));
    default:
      return node.value;
  }
}

export const ANSWER_FIELDS = {
  args: {
    shape: arrayOf({ type: "any" }),
    doc: "What the call's first arguments must be, as plain JSON. Without it the answer fits every call.",
  },
  result: {
    shape: { type: "any" },
    doc: "What the call returns, as plain JSON. For `net.fetch`, an object or an array stands for a body of that JSON.",
  },
  status: {
    shape: { type: "integer", least: 200, most: 599 },
    doc: "For `net.fetch`: the status of the reply, whose body is `result`. Without it, 200.",
  },
  headers: {
    shape: { type: "map", keys: TEXT, values: TEXT },
    doc: "For `net.fetch`: the headers of the reply.",
  },
  error: { shape: TEXT, doc: "Makes the call fail with this message." },
} as const satisfies Record<string, Field>;

export function demoShape(answer: Shape): Shape {
  return { type: "map", keys: CAPABILITY, values: arrayOf(answer) };
}

export const DEMO_FORMAT: Format = {
  title: "file of demo answers",
  // A misspelt `args` would make an answer match every call.
  isStrict: true,
  shape: demoShape(recordOf(ANSWER_FIELDS)),
};
