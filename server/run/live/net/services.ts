// The file of `--services`: the origins that a run may reach though they are private, and the headers that each gets.
import { parseUrl } from "../../../capabilities/net-policy";
import { propertiesOf, stringOf, valueAt } from "../../../project/json/nodes";
import { type Format, NON_EMPTY_TEXT, recordOf, type Shape, TEXT } from "../../../project/json/shape";
import { type Environment, readSettingsFile, secretIn, unsetVariable, VARIABLE_NAME } from "../settings-file";
import { addressRefusal, type Reach } from "./addresses";
import { addressesOf } from "./connections";

export interface Services {
  readonly byOrigin: ReadonlyMap<string, Service>;
  readonly credentials: readonly { readonly origin: string; readonly pattern: RegExp }[];
}

interface Service {
  readonly headers: Readonly<Record<string, string>>;
  readonly reach: Reach;
}

export const NO_SERVICES: Services = { byOrigin: new Map(), credentials: [] };

const CREDENTIAL = recordOf({
  env: { shape: TEXT, required: "always", doc: "The environment variable that holds the credential." },
  prefix: { shape: TEXT, doc: "What stands before it, such as `Bearer `." },
});

const HEADER_VALUE: Shape = {
  type: "choice",
  expected: "a string or an object with `env`",
  pick: (node) => (node?.type === "string" ? TEXT : CREDENTIAL),
};

const SERVICES_FORMAT: Format = {
  title: "services file",
  isStrict: true,
  shape: recordOf({
    services: {
      required: "always",
      doc: "Each service, under its origin.",
      shape: {
        type: "map",
        keys: NON_EMPTY_TEXT,
        values: recordOf({
          headers: {
            shape: { type: "map", keys: NON_EMPTY_TEXT, values: HEADER_VALUE },
            doc: "Added to every request to this origin.",
          },
        }),
      },
    },
  }),
};

/** These say where a request goes and where it ends, which the client alone decides. */
const CLIENT_HEADER =
  /^(host|proxy-.*|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect)$/i;

/** Why the header cannot be sent, in words that quote neither its name nor its value. */
export function headerProblem(name: string, value: string): string | undefined {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "has a name that HTTP does not allow";
  if (CLIENT_HEADER.test(name)) return "is one that only the HTTP client may set";
  return /[^\t -~]/.test(value)
    ? "has a value with a line break or another character that is not printable ASCII"
    : undefined;
}

/** Throws a `UsageProblem` for a credential that is not set, or that would cross the internet unencrypted. */
export async function readServices(path: string, environment: Environment): Promise<Services> {
  const { root, invalid } = readSettingsFile(path, SERVICES_FORMAT);
  const byOrigin = new Map<string, Service>();
  const credentials: Services["credentials"][number][] = [];
  for (const { key, value } of propertiesOf(valueAt(root, "services"))) {
    const url = parseUrl(key.value);
    if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/` || url.host.includes("*")) {
      throw invalid(
        key.offset,
        "A service is named by one origin, such as `https://shop.example.com`, with no path or user.",
      );
    }
    const { origin } = url;
    if (byOrigin.has(origin)) throw invalid(key.offset, `The service ${origin} is named twice.`);

    const headers: Record<string, string> = {};
    let reach: Reach = "service";
    for (const header of propertiesOf(valueAt(value, "headers"))) {
      const wrong = (problem: string): Error =>
        invalid(header.key.offset, `The header \`${header.key.value}\` of ${origin} ${problem}.`);
      let text = stringOf(header.value);
      if (text === undefined) {
        const variable = stringOf(valueAt(header.value, "env")) ?? "";
        if (!VARIABLE_NAME.test(variable))
          throw wrong("needs the name of a variable in `env`, never the credential itself");
        const secret = secretIn(environment, variable);
        if (secret === undefined) throw wrong(`comes from ${unsetVariable(variable, "env")}`);
        credentials.push({ origin, pattern: patternOf(secret) });
        text = (stringOf(valueAt(header.value, "prefix")) ?? "") + secret;
        if (url.protocol === "http:") reach = "private";
      }
      const problem = headerProblem(header.key.value, text);
      if (problem) throw wrong(problem);
      headers[header.key.value.toLowerCase()] = text;
    }

    const addresses = reach === "private" ? await addressesOf(url) : [];
    const exposed = addresses.map((address) => addressRefusal(origin, address, reach)).find(Boolean);
    if (exposed) throw invalid(key.offset, `The service ${exposed}.`);
    byOrigin.set(origin, { headers, reach });
  }
  return { byOrigin, credentials };
}

/** Finds the secret also where a server has escaped its punctuation for JSON or for a URL, as many do with `/` and `+`. */
function patternOf(secret: string): RegExp {
  const spellings = (character: string): string => {
    const hex = character.charCodeAt(0).toString(16).padStart(2, "0");
    return String.raw`(?:\\?\x${hex}|(?:%|\\u00)(?:${hex}|${hex.toUpperCase()}))`;
  };
  return new RegExp(secret.replace(/[^a-z\d]/gi, spellings));
}
