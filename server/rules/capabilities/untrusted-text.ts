import { setOf } from "../../capabilities/capability-set";
import { AS_HOST } from "../../language/flow/fields";
import type { GatewayCall, Program } from "../../language/flow/program";
import { ITSELF, Strength, type Value } from "../../language/flow/values";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { needsOfMain } from "../../project/analysis/needs";
import { runnersOf } from "../../project/analysis/source-users";
import type { Flow } from "../../project/flows/flow";
import { FlowGraph } from "../../project/flows/flow-graph";
import { FlowSearch } from "../../project/flows/search";
import type { Project } from "../../project/project";
import type { Step } from "../../project/workflows/workflow";
import type { Report, Rule } from "../rule";
import { asRelated } from "./origins";
import { runHooks, wholeRun } from "./run-rule";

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
    reports: wholeRun((project, file, { policy }) => {
      const sinks =
        setOf("db.query", "fs.read", "fs.write") | (policy?.net?.allowedDomains.length ? 0 : setOf("net.fetch"));
      const graph = new FlowGraph(project, file, Strength.encoded, []);
      graph.addSinks(sinks, (dependences, gatewayCall, { target }) => {
        const { instance, call, capability } = gatewayCall;
        const [text] = call.arguments;
        if (!text || target.isWhole || !isOpen(dependences.program, gatewayCall, text)) return undefined;
        return dependences.node(instance, text, capability === "net.fetch" ? AS_HOST : ITSELF);
      });
      const starts = graph.sources.filter(({ source }) => source.capability in OUTSIDERS);
      const search = new FlowSearch();
      // Percent-encoding leaves no `/` for a path, but it leaves a host as it is.
      const flows = [
        ...search.from(starts, Strength.text).filter(({ to }) => to.capability.startsWith("fs.")),
        ...search.from(starts, Strength.encoded).filter(({ to }) => !to.capability.startsWith("fs.")),
      ];
      const byStep = new Map<Step | undefined, Report[]>();
      for (const flow of flows) addTo(byStep, flow.to.step, report(flow));
      return ({ use }) => byStep.get(use?.step) ?? [];
    }),
  }),
};

const SQL_NAME = /^.$|sql|quer|statement|stmt|command|cmd|text|code|script|select/i;

/** Whether the text is computed. A lone value for a parameter such as `id` is no SQL: the user's own handler takes it. */
function isOpen({ known }: Program, { capability, instance }: GatewayCall, text: Value): boolean {
  const texts = known.of(instance, text);
  const isSql = SQL_NAME.test(instance.function.checked.signature.parameters[0]?.name ?? "");
  const isLookUp = capability === "db.query" && !isSql && texts.every(({ pieces }) => pieces.length === 0);
  return !isLookUp && texts.some(({ isWhole }) => !isWhole);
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
