// What can be said of a call without showing its values.
import { parseUrl } from "../capabilities/net-policy";
import { onlyReads } from "../capabilities/sql";
import { methodOf, type TargetPart, targetLayout } from "../capabilities/target";
import { showValue } from "../vm/convert/show";
import type { CapabilityCall } from "../vm/handlers";
import { encode, type Text } from "../vm/values/text";
import type { TypedValue } from "../vm/values/value";

export interface CallFacts {
  /** Whether making it twice could do harm. */
  readonly isWrite: boolean;
  /** An origin, a model, a database or a path. */
  readonly destination: string | undefined;
  /** It only sets up the step's connection to the database, so a step that goes on with a new one must make it again. */
  readonly isConnectionSetting?: boolean;
}

const READING_METHODS = ["GET", "HEAD", "OPTIONS"];
const MAX_DESTINATION_LENGTH = 300;
const MODEL_NAME = /^[\w.-]{1,100}\/[\w.:/@-]{1,200}$/;

/** As far as its arguments tell. A live handler may know better. */
export function factsOf(call: CapabilityCall): CallFacts {
  const { capability } = call.site;
  const part = (wanted: TargetPart): string | undefined => {
    const source = targetLayout(capability, call.site.parameters.length).find(([name]) => name === wanted)?.[1];
    const text = typeof source === "number" ? call.arguments[source] : source;
    return typeof text === "string" ? text : undefined;
  };
  switch (capability) {
    case "net.fetch":
      return { isWrite: !READING_METHODS.includes(methodOf(call.arguments) ?? ""), destination: originOf(part("url")) };
    case "db.query":
      return { isWrite: !onlyReads(part("sql") ?? "", true), destination: undefined };
    case "llm.call":
      // A handler of the user's may take any text in that place, such as the prompt.
      return { isWrite: false, destination: MODEL_NAME.exec(part("model") ?? "")?.[0] };
    default:
      return { isWrite: capability === "fs.write", destination: part("path")?.slice(0, MAX_DESTINATION_LENGTH) };
  }
}

/** The rest of a URL may hold a password or a token. */
function originOf(url = ""): string | undefined {
  const origin = parseUrl(url)?.origin ?? "null";
  return origin === "null" ? undefined : origin;
}

/** A String's bytes, and for any other value those of its text. */
export function sizeOf(value: TypedValue): number {
  if (value.type.kind === "unit") return 0;
  return (value.type.kind === "string" ? (value.value as Text) : encode(showValue(value))).length;
}
