import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import { reachableFrom } from "../../language/call-graph";
import { partWithoutJson } from "../../language/data-types";
import type { FileId } from "../../language/location";
import { showType } from "../../language/show";
import type { Type } from "../../language/types";
import { sourceOf } from "../../project/analysis/needs";
import type { PlainJson } from "../../project/demo";
import { WORKFLOW_FILE } from "../../project/file-names";
import { childOf, folderOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { misfitOf } from "../../vm/convert/plain";
import type { Report, Rule } from "../rule";
import { reportFileProblems } from "./file-problems";

export const invalidDemo: Rule = {
  name: "invalid-demo",
  summary: "A `demo.json` with bad JSON, an answer that has no clear result, or one of the wrong type.",
  isFatal: true,
  file: (file, project) => [
    ...reportFileProblems(file, project, ["demo"]),
    ...(project.roleOf(file) === "demo" ? wronglyTyped(project, file) : []),
  ],
};

/** A builtin, a host function or a parameter of `main` that takes its answers from `demo.json`. */
interface Taker {
  readonly name: string;
  readonly capability: CapabilityName | undefined;
  readonly result: Type;
  /** It takes only an answer for its own name, or for any. */
  readonly isParameter?: boolean;
}

/** An answer is wrong only if no call of its capability could take it. */
function* wronglyTyped(project: Project, file: FileId): Generator<Report> {
  const takers = takersBeside(project, file);
  for (const answer of project.demo(file)?.answers ?? []) {
    if (answer.kind !== "result") continue;
    const own = takers.filter(
      ({ capability, name, isParameter }) =>
        capability === answer.capability && (!isParameter || (answer.args[0] ?? name) === name),
    );
    const misfits = own.map((taker) => whyUnfit(answer.result, taker));
    if (answer.jsonBody && own.some((taker) => !whyUnfit("", taker))) continue;
    if (!own[0] || misfits.includes(undefined)) continue;
    yield {
      severity: "error",
      location: answer.location,
      fact: `This answer does not fit \`${own[0].name}\`, which takes a \`${showType(own[0].result)}\`.`,
      cause: `The call ${misfits[0]}.`,
    };
  }
}

function whyUnfit(plain: PlainJson, { result: type, isParameter }: Taker): string | undefined {
  // A type with an error in it has its own finding.
  if (partWithoutJson(type)) return undefined;
  // A call that gives its failure as `Err` may be answered with what its `Ok` holds.
  const misfit = misfitOf(plain, type);
  return misfit && !isParameter && type.kind === "result" && type.error.kind === "string"
    ? misfitOf(plain, type.ok)
    : misfit;
}

/** In all that the workflow and the source files beside `demo.json` can reach. */
function takersBeside(project: Project, file: FileId): Taker[] {
  const folder = folderOf(file);
  const steps = project.workflow(childOf(folder, WORKFLOW_FILE))?.steps ?? [];
  const beside = project.files.list(folder).map(({ name }) => childOf(folder, name));
  const sources = new Set([...steps.flatMap((step) => sourceOf(step) ?? []), ...beside]);
  const starts = [...sources].flatMap((source) => {
    const module = project.roleOf(source) === "source" ? project.module(source) : undefined;
    return module?.functions.map((checked) => ({ module, checked })) ?? [];
  });
  const takers = new Map<unknown, Taker>();
  for (const { checked } of reachableFrom(starts, project.module)) {
    const { signature, uses } = checked;
    if (signature.isHost) takers.set(signature, { ...signature, capability: namesIn(signature.declared)[0] });
    for (const parameter of signature.name === "main" ? signature.parameters : []) {
      takers.set(parameter, {
        name: parameter.name,
        capability: "step.input",
        result: parameter.type,
        isParameter: true,
      });
    }
    for (const use of uses) {
      if (use.kind !== "builtin") continue;
      // The answer to any request is the reply's body.
      const { name, capability, result } = use.builtin;
      takers.set(name, { name, capability, result: capability === "net.fetch" ? { kind: "string" } : result });
    }
  }
  return [...takers.values()];
}
