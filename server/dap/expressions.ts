import { messageOf } from "../../grammar/explanation";
import type { Module } from "../language/module";
import { usersAmong } from "../project/analysis/source-users";
import type { Project } from "../project/project";
import { SOURCE_RULES } from "../rules/source/rules";
import type { Frame } from "../vm/debug/debugger";
import { type Evaluator, prepareExpression } from "../vm/debug/evaluate";
import type { Debuggee } from "./launch";
import { memoryExcess } from "./memory";

/** For watches, hovers, the console and conditions. An expression that cannot be compiled answers with the reason. */
export function evaluatorFor(project: Project, { root }: Debuggee, frame: Frame, text: string): Evaluator {
  const firstError = (module: Module): string | undefined => {
    const reports = SOURCE_RULES.flatMap((rule) => [
      ...(rule.source?.(module, project, usersAmong(project, [])) ?? []),
    ]);
    return reports.filter(({ severity }) => severity === "error").map(messageOf)[0];
  };
  const prepared = prepareExpression(root, frame, text, firstError, memoryExcess);
  return typeof prepared === "string" ? async () => ({ error: prepared }) : prepared;
}
