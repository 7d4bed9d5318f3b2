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
  const firstError = (module: Module): string | undefined =>
    SOURCE_RULES.flatMap((rule) => [...(rule.source?.(module, project, usersAmong(project, [])) ?? [])]).find(
      ({ severity }) => severity === "error",
    )?.message;
  const prepared = prepareExpression(root, frame, text, firstError, memoryExcess);
  return typeof prepared === "string" ? async () => ({ error: prepared }) : prepared;
}
