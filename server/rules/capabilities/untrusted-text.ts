import { hasCapability, setOf } from "../../capabilities/capability-set";
import { isHostKnown } from "../../capabilities/target";
import { AS_HOST } from "../../language/flow/fields";
import type { GatewayCall, Program } from "../../language/flow/program";
import { ITSELF, Strength, type Value } from "../../language/flow/values";
import type { FileId } from "../../language/location";
import type { CheckedFunction, Signature, Use } from "../../language/module";
import { needsOfMain } from "../../project/analysis/needs";
import { runnersOf } from "../../project/analysis/source-users";
import type { Flow } from "../../project/flows/flow";
import type { FlowQuery } from "../../project/flows/flow-graph";
import { watchFlows } from "../../project/flows/flows";
import { type Project, perProject } from "../../project/project";
import type { Report, Rule } from "../rule";
import { asRelated } from "./origins";
import { runHooks } from "./run-rule";

const OUTSIDERS: Readonly<Record<string, string>> = {
  "net.fetch": "a request",
  "llm.call": "a model",
  trigger: "a trigger",
};

export const untrustedText: Rule = {
  name: "untrusted-text",
  summary: "Text from a request, a model or a trigger becomes part of an SQL statement, a file's path or a URL's host.",
  ...runHooks({
    appliesTo: (project, file) => hasOutsideText(project, file),
    mayReportIn: (module) => module.functionsWhere(mayMakeOpenCall).length > 0,
    reports(project, { file, use }, { policy }) {
      const queries = [IN_PATHS, policy?.net?.allowedDomains.length ? IN_SQL : IN_SQL_OR_HOSTS];
      return queries.flatMap((query) => watchesOf(project, query)(file)(use?.step).flows).map(report);
    },
  }),
};

const IN_PATHS: FlowQuery = {
  least: Strength.text,
  trusted: [],
  sinks: setOf("fs.read", "fs.write"),
  follow(graph, gatewayCall, { target }) {
    const { instance, call, capability } = gatewayCall;
    const [text] = call.arguments;
    if (!text || target.isWhole || !isOpen(graph.program, gatewayCall, text)) return undefined;
    return graph.node(instance, text, capability === "net.fetch" ? AS_HOST : ITSELF);
  },
  isSource: ({ capability }) => capability in OUTSIDERS,
};
// Percent-encoding leaves no `/` for a path, but it leaves a host as it is.
const IN_SQL: FlowQuery = { ...IN_PATHS, least: Strength.encoded, sinks: setOf("db.query") };
const IN_SQL_OR_HOSTS: FlowQuery = { ...IN_SQL, sinks: setOf("db.query", "net.fetch") };

const watchesOf = perProject((project, query: FlowQuery) =>
  project.memoize((file: FileId) => watchFlows(project, file, query)),
);

function mayMakeOpenCall({ uses, callsValues }: CheckedFunction): boolean {
  return callsValues || uses.some(mayBeOpen);
}

/** Most calls show their whole SQL, path or host where they are made, which spares a look at the program. */
function mayBeOpen(use: Use): boolean {
  const isDirect = use.kind === "builtin" || (use.kind !== "keyword" && use.callee.isHost);
  if (!isDirect || !(use.needs & (IN_PATHS.sinks | IN_SQL_OR_HOSTS.sinks))) return false;
  const [text] = use.call?.arguments ?? [];
  const start = text?.kind === "chain" && hasCapability(use.needs, "net.fetch") ? text.first : text;
  return start?.kind !== "string" || !isHostKnown({ text: start.value, isWhole: start === text });
}

/** Whether the text is computed. A lone value is no SQL if only the user's own handler can take it, as an `id`. */
function isOpen({ known }: Program, { capability, instance }: GatewayCall, text: Value): boolean {
  const texts = known.of(instance, text);
  const isSql = takesSql(instance.function.checked.signature);
  const isLookUp = capability === "db.query" && !isSql && texts.every(({ pieces }) => pieces.length === 0);
  return !isLookUp && texts.some(({ isWhole }) => !isWhole);
}

/** A live database serves every function that gives rows or a count. For any other, its parameter's name is all there is to go by. */
function takesSql({ parameters, result }: Signature): boolean {
  const given = result.kind === "result" ? result.ok : result;
  const isServed = given.kind === "int" || (given.kind === "list" && given.item.kind === "record");
  return isServed || /sql|query|statement|stmt/i.test(parameters[0]?.name ?? "");
}

function hasOutsideText(project: Project, file: FileId): boolean {
  const steps = project.roleOf(file) === "workflow" ? (project.workflow(file)?.steps ?? []) : [];
  return (
    steps.some(({ kind }) => kind === "external_trigger") ||
    runnersOf(project, file).some(({ source }) => needsOfMain(project, source) & setOf("net.fetch", "llm.call"))
  );
}

function report(flow: Flow): Report {
  const { from, to } = flow;
  const text = `Text from ${OUTSIDERS[from.capability]}`;
  const base = { severity: "warning", location: to.location, related: asRelated(flow.route()) } as const;
  if (to.capability === "db.query") {
    return {
      ...base,
      fact: `${text} is part of this SQL statement.`,
      cause: "Whoever writes that text can change what the statement does.",
      wayOut: `Bind it instead: give \`${to.name}\` a parameter for it, as in \`${to.name}("… where name = ?", name)\`.`,
    };
  }
  if (to.capability === "net.fetch") {
    return {
      ...base,
      fact: `${text} is part of this URL's host.`,
      cause: "Whoever writes that text can choose where the request goes.",
      wayOut: "End the host with a `/` before that text, or list the hosts in the policy's `allowed_domains`.",
    };
  }
  return {
    ...base,
    fact: `${text} is part of this path.`,
    cause: "Whoever writes that text can choose the file.",
    wayOut: "Pass the text through `url_encode`, or choose among fixed names with a `match`.",
  };
}
