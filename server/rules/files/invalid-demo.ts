import { partWithoutJson } from "../../language/data-types";
import type { FileId } from "../../language/location";
import { showType } from "../../language/show";
import { answerTypesOf, type Taker, takersBeside, takersOf } from "../../project/analysis/demo-takers";
import type { PlainJson } from "../../project/demo";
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

/** An answer is wrong only if no call of its capability could take it. */
function* wronglyTyped(project: Project, file: FileId): Generator<Report> {
  const takers = takersBeside(project, file);
  for (const answer of project.demo(file)?.answers ?? []) {
    if (answer.kind !== "result") continue;
    const own = takersOf(takers, answer.capability, answer.args[0]);
    const forms = answer.jsonBody ? [answer.result, answer.jsonBody] : [answer.result];
    if (own.some((taker) => forms.some((plain) => !whyUnfit(plain, taker)))) continue;
    // The message is about the call that was most likely meant: a text is no answer for a record, nor the reverse.
    const isText = typeof answer.result === "string";
    const meant = own.find((taker) => (answerTypesOf(taker)[0]?.kind === "string") === isText) ?? own[0];
    if (!meant) continue;
    yield {
      severity: "error",
      location: answer.location,
      fact: `This answer does not fit \`${meant.name}\`, which takes a \`${showType(meant.result)}\`.`,
      cause: `The call ${whyUnfit(answer.result, meant)}.`,
    };
  }
}

function whyUnfit(plain: PlainJson, taker: Taker): string | undefined {
  // A type with an error in it has its own finding.
  if (partWithoutJson(taker.result)) return undefined;
  const misfits = answerTypesOf(taker).map((type) => misfitOf(plain, type));
  return misfits.includes(undefined) ? undefined : misfits[0];
}
