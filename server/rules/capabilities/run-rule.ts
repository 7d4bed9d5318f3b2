import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { Module } from "../../language/module";
import { mayFeedGateway } from "../../project/analysis/programs";
import { type Runner, runnersOf, runnersReaching } from "../../project/analysis/source-users";
import type { PolicyInForce } from "../../project/policies/policy-file";
import { type Project, perProject } from "../../project/project";
import type { Report, Rule } from "../rule";

/** A check that only the whole of a step or a program can answer, under a policy. Its reports may lie in any file that runs. */
export interface RunCheck {
  /** A quick look at a workflow, or a file that runs alone, which spares all work if there is nothing to hold it to. */
  appliesTo(project: Project, file: FileId, inForce: PolicyInForce): boolean;
  /** A quick look at whether a report could lie in the module. By default it may at any call or literal. */
  mayReportIn?(module: Module): boolean;
  /** The same, once the policy is known. It spares a file that holds none of the calls in question the wait for the whole program. */
  mayReportUnder?(module: Module, inForce: PolicyInForce): boolean;
  reports(project: Project, runner: Runner, inForce: PolicyInForce): readonly Report[];
}

type ByFile = ReadonlyMap<FileId, readonly Report[]>;

/** One object for every clean step, so that an edit that keeps it clean changes nothing for the files that it runs. */
const CLEAN: ByFile = new Map();

/** The hooks of a rule that makes such a check. */
export function runHooks(check: RunCheck): Required<Pick<Rule, "source" | "underPolicy">> {
  const applies = perProject((project, file: FileId) => check.appliesTo(project, file, project.policyFor(file)));
  // By the file that holds the place, since each file of a long chain of imports asks for its own.
  const reportsByFile = perProject((project, key: string): ByFile => {
    const [file, source, id] = JSON.parse(key) as [FileId, FileId, string | null];
    const workflow = id === null ? undefined : project.workflow(file);
    const step = workflow?.stepNamed(id ?? "");
    const runner = { file, source, use: workflow && step?.kind === "source" ? { workflow, step } : undefined };
    const byFile = new Map<FileId, Report[]>();
    for (const report of check.reports(project, runner, project.policyFor(runner.file))) {
      addTo(byFile, report.location.file, report);
    }
    return byFile.size > 0 ? byFile : CLEAN;
  });
  return {
    source(module, project, users) {
      const runners = (check.mayReportIn ?? mayFeedGateway)(module)
        ? runnersReaching(project, users, module, applies)
        : [];
      const isOpen = new Map<PolicyInForce, boolean>();
      return merged(runners, ({ file, source, use }) => {
        const inForce = project.policyFor(file);
        if (!isOpen.has(inForce)) isOpen.set(inForce, check.mayReportUnder?.(module, inForce) ?? true);
        if (!isOpen.get(inForce)) return [];
        return reportsByFile(project, JSON.stringify([file, source, use?.step.id])).get(module.file) ?? [];
      });
    },
    underPolicy: (file, project, inForce) => reportsOfRun(check, project, file, inForce),
  };
}

export function reportsOfRun(check: RunCheck, project: Project, file: FileId, inForce: PolicyInForce): Report[] {
  const runners = check.appliesTo(project, file, inForce) ? runnersOf(project, file) : [];
  return merged(runners, (runner) => check.reports(project, runner, inForce));
}

/** One report for each place and fact, however many steps get there. */
function merged(runners: readonly Runner[], reportsOf: (runner: Runner) => readonly Report[]): Report[] {
  const found = new Map<string, { report: Report; runners: Set<Runner> }>();
  for (const runner of runners) {
    for (const report of reportsOf(runner)) {
      const key = [report.location.file, report.location.start, report.fact].join("\n");
      found.set(key, found.get(key) ?? { report, runners: new Set() });
      found.get(key)?.runners.add(runner);
    }
  }
  return [...found.values()].map(({ report, runners: all }) => {
    const concerns = [...all].flatMap(({ file, use }) => (use ? { workflow: file, step: use.step.id } : []));
    return concerns.length === all.size ? { ...report, concerns } : report;
  });
}
