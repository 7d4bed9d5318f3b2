// What a policy can name: the hosts, models, sources, fields and functions of the workflows that it rules.
import { matchesWildcard, SINK_NAMES, SOURCE_NAMES, splitEnd } from "../../capabilities/flow-rules";
import { jsonKeyOf } from "../../language/data-types";
import type { Program } from "../../language/flow/program";
import { answerFields } from "../../language/flow/sources";
import { WHOLE } from "../../language/flow/values";
import type { FileId } from "../../language/location";
import { showSignature } from "../../language/show";
import { programOfMain } from "../../project/analysis/programs";
import { reachOf, showTarget, type Touch } from "../../project/analysis/reach";
import { runnersOf } from "../../project/analysis/source-users";
import { flowSubjects } from "../../project/flows/flows";
import { stringOf, valueAt } from "../../project/json/nodes";
import type { JsonPlace } from "../../project/json/place";
import { relativePath } from "../../project/paths";
import type { Project } from "../../project/project";
import { filesAround } from "../search";
import type { Suggestion } from "./suggestions";

export function suggestTargets(project: Project, policy: FileId, capability: "net.fetch" | "llm.call"): Suggestion[] {
  return reachUnder(project, policy)
    .filter((touch) => touch.capability === capability)
    .map(({ target, port }) => ({ label: showTarget(target) + (port ? `:${port}` : ""), kind: "value" }));
}

/** Each capability that can stand at that end of a rule, and then with each target that the code has for it. */
export function suggestEnds(project: Project, policy: FileId, end: "source" | "sink"): Suggestion[] {
  const names: readonly string[] = end === "source" ? SOURCE_NAMES : SINK_NAMES;
  const triggers = (end === "source" ? subjectsOf(project, policy) : [])
    .flatMap((file) => (project.roleOf(file) === "workflow" && project.workflow(file)?.steps) || [])
    .flatMap(({ kind, id }) => (kind === "external_trigger" ? `trigger:${id}` : []));
  const targets = reachUnder(project, policy)
    .filter(({ capability }) => names.includes(capability))
    .map(({ capability, target }) => `${capability}:${showTarget(target)}`);
  return [
    ...names.map((label): Suggestion => ({ label, kind: "capability" })),
    ...[...targets, ...triggers].map((label): Suggestion => ({ label, kind: "value" })),
  ];
}

/** Also those that go nowhere yet, since a rule is written before the flow that it is to stop. */
export function suggestFields(project: Project, policy: FileId, { container }: JsonPlace): Suggestion[] {
  const from = splitEnd(stringOf(valueAt(container, "from")) || "*")[0];
  const programs = sourcesUnder(project, policy).map((source) => programOfMain(project, source));
  const answered = programs.flatMap((program) =>
    program.calls
      .filter(({ capability }) => SOURCE_NAMES.some((name) => name === capability) && matchesWildcard(from, capability))
      .flatMap((call) => answerFields(program, call, WHOLE).flatMap(({ keys }) => keys))
      .map((label): Suggestion => ({ label, kind: "property", detail: "in an answer" })),
  );
  // Any other answer may be a text, and be decoded into any record.
  return from === "db.query" && answered.length > 0 ? answered : [...answered, ...recordFields(programs)];
}

function recordFields(programs: readonly Program[]): Suggestion[] {
  const modules = new Set(programs.flatMap(({ functions }) => functions.map(({ module }) => module)));
  return [...new Set([...modules].flatMap(({ scope }) => [...scope.types.values()]))].flatMap((type) =>
    (type.kind === "record" && type.file ? type.fields : []).map(
      ({ name }): Suggestion => ({ label: jsonKeyOf(name), kind: "property", detail: `in ${type.name}` }),
    ),
  );
}

/** The functions that take something and give something back. */
export function suggestTrusted(project: Project, policy: FileId): Suggestion[] {
  const root = project.rootOf(policy);
  return filesAround(project, policy)
    .flatMap((file) => (project.roleOf(file) === "source" && project.module(file)?.functions) || [])
    .map(({ signature }) => signature)
    .filter(
      ({ name, isHost, parameters, result }) =>
        name !== "main" && !isHost && parameters.length > 0 && result.kind !== "unit",
    )
    .map((signature) => ({
      label: `${relativePath(root, signature.file)}#${signature.name}`,
      kind: "function",
      detail: showSignature(signature),
    }));
}

/** A policy that is in force nowhere, such as the one for production, may be meant for any of them. */
function subjectsOf(project: Project, policy: FileId): FileId[] {
  const all = flowSubjects(project, filesAround(project, policy));
  const ruled = all.filter((file) => project.policyFor(file).file === policy);
  return ruled.length > 0 ? ruled : all;
}

function sourcesUnder(project: Project, policy: FileId): FileId[] {
  return [
    ...new Set(subjectsOf(project, policy).flatMap((file) => runnersOf(project, file).map(({ source }) => source))),
  ];
}

function reachUnder(project: Project, policy: FileId): Touch[] {
  return sourcesUnder(project, policy)
    .flatMap((source) => reachOf(project, source))
    .filter(({ target }) => target.text !== "");
}
