// What gates and triggers hold back, and how easily they open. One gate gives one entry, however many steps it concerns.
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { mainOf } from "../../language/module";
import { inBackticks } from "../../protocol/text";
import { inputNamesIn, programOfMain } from "../analysis/programs";
import { parametersOf } from "../analysis/step-parameters";
import type { Project } from "../project";
import { thresholdOf } from "../workflows/calibration";
import type { ConfidenceGate, GateStep, Step, Workflow } from "../workflows/workflow";
import { digestOfFunction } from "./digests";
import type { Holder, Pairing } from "./holders";
import { canAct, type WeakenedCheck } from "./weakened-checks";

/** A step, with the workflow that it stands in. */
interface Placed<Kind extends Step = Step> extends Holder {
  readonly step: Kind;
  readonly workflow: Workflow;
}

const MAX_STEPS_NAMED = 5;

/** `hasChanged` tells which workflows need a look at their order. */
export function weakenedGates(pairing: Pairing, hasChanged: (is: Holder, was: Holder) => boolean): WeakenedCheck[] {
  const byFormer = new Map<Workflow, [is: Placed, was: Placed][]>();
  const found: WeakenedCheck[] = [];
  for (const [holder, former] of pairing.pairs) {
    const [is, was] = [placed(holder), former && placed(former)];
    if (!is || !was) continue;
    if (canAct(is) && hasChanged(holder, was)) addTo(byFormer, was.workflow, [is, was]);
    if (isGate(is) && isGate(was)) found.push(...easierGate(pairing, is, was));
  }
  const readsOf = createReads();
  for (const [workflow, steps] of byFormer) {
    for (const gate of workflow.steps.filter(({ kind }) => kind !== "source")) {
      const held = steps.filter(([, was]) => workflow.runsBefore(gate, was.step));
      const successor = pairing.successorOf(gate);
      const isHeld = ([is]: [Placed, Placed]): boolean => !!successor && is.workflow.runsBefore(successor, is.step);
      const role = gate.kind === "approval_gate" && gate.requiredRole ? ` (${inBackticks(gate.requiredRole)})` : "";
      const name = `${gate.kind === "approval_gate" ? "gate" : "trigger"} ${inBackticks(gate.id)}${role}`;
      const freed = held.filter((pair) => !isHeld(pair)).map(([is]) => is);
      found.push(...aboutSteps(freed, (names) => `lets ${names} run without waiting for ${name}`));
      if (successor?.kind !== "approval_gate") continue;
      const unseen = held.filter(isHeld).flatMap(([is, was]) => {
        const readUnseen = readsOf(was).filter((each) => !workflow.runsBefore(each, gate));
        const asBefore = new Set(readUnseen.map(pairing.successorOf));
        const wasSeen = new Set(readsOf(was).map(pairing.successorOf));
        // A new step behind the gate works on what was approved, so to read it is no way round the gate.
        const isUnseen = (step: Step): boolean =>
          !is.workflow.runsBefore(step, successor) && (wasSeen.has(step) || !is.workflow.runsBefore(successor, step));
        return readsOf(is).flatMap((step) => (!asBefore.has(step) && isUnseen(step) ? { file: is.file, step } : []));
      });
      const gateName = inBackticks(successor.id);
      found.push(
        ...aboutSteps(
          unseen,
          (names) => `lets steps behind gate ${gateName} read the result of ${names}, which the gate does not wait for`,
        ),
      );
    }
  }
  return found;
}

function placed(holder: Holder): Placed | undefined {
  const { project, file, step } = holder;
  const workflow = step && project.workflow(file);
  return workflow && { ...holder, step, workflow };
}

function isGate(holder: Placed): holder is Placed<GateStep> {
  return holder.step.kind === "approval_gate";
}

/** Gives the steps whose results a step reads. A name that its code computes may be that of any step that it waits for. */
function createReads(): (reader: Placed) => readonly Step[] {
  const known = new Map<Step, Step[]>();
  return ({ project, workflow, step, source }) => {
    if (known.has(step) || !source) return known.get(step) ?? [];
    const { names, isAnyComputed } = inputNamesIn(programOfMain(project, source));
    const read = [
      ...[...step.inputs.map(({ name }) => name.text), ...names.map(({ literal }) => literal.value)].map((name) =>
        workflow.inputSource(step, name),
      ),
      ...parametersOf(project, workflow, step).map((parameter) => parameter.source),
      ...(isAnyComputed ? workflow.dependenciesOf(step) : []),
    ];
    known.set(
      step,
      [...new Set(read)].flatMap((each) => (each && each.kind !== "approval_gate" ? each : [])),
    );
    return known.get(step) ?? [];
  };
}

function aboutSteps(
  steps: readonly { file: FileId; step: Step }[],
  phrase: (names: string) => string,
): WeakenedCheck[] {
  const byFile = new Map<FileId, string[]>();
  for (const { file, step } of steps) addTo(byFile, file, step.id);
  return [...byFile].map(([file, all]) => {
    const ids = [...new Set(all)].sort();
    const names = ids.slice(0, MAX_STEPS_NAMED).map(inBackticks);
    const last = ids.length > names.length ? `${ids.length - names.length} more` : names.pop();
    const change = phrase(names.length > 0 ? `steps ${names.join(", ")} and ${last}` : `step ${last}`);
    return { file, change, detail: ids };
  });
}

function easierGate(pairing: Pairing, is: Placed<GateStep>, was: Placed<GateStep>): WeakenedCheck[] {
  const [role, oldRole] = [is.step.requiredRole, was.step.requiredRole];
  const approver = role ? `the role ${inBackticks(role)}` : "anyone";
  const phrases = [
    ...(oldRole && role !== oldRole ? [{ phrase: `be approved by ${approver} (was ${inBackticks(oldRole)})` }] : []),
    ...easierConfidence(pairing, is, was),
  ];
  return phrases.map(({ phrase, ...rest }) => ({
    file: is.file,
    change: `lets gate ${inBackticks(is.step.id)} ${phrase}`,
    ...rest,
  }));
}

function easierConfidence(
  { successorOf }: Pairing,
  is: Placed<GateStep>,
  was: Placed<GateStep>,
): { phrase: string; detail?: unknown }[] {
  const [gate, old] = [is.step.confidenceGate, was.step.confidenceGate];
  if (!gate) return [];
  const threshold = thresholdAt(is.project, gate);
  const scorer = is.workflow.stepNamed(gate.sourceStep.text);
  const score = `the score of step ${inBackticks(gate.sourceStep.text)}`;
  const detail = [threshold, gate.alphaPermille, scoringCode(is.project, scorer)];
  if (!old) return [{ phrase: `open without a person, on ${score}`, detail }];
  const oldThreshold = thresholdAt(was.project, old);
  const oldScorer = was.workflow.stepNamed(old.sourceStep.text);
  const phrases = [
    threshold < oldThreshold && `open from a score of ${threshold} (was ${oldThreshold})`,
    threshold === oldThreshold &&
      gate.alphaPermille > old.alphaPermille &&
      `open with an \`alpha_permille\` of ${gate.alphaPermille} (was ${old.alphaPermille})`,
    successorOf(oldScorer) !== scorer
      ? `open on ${score} (was ${inBackticks(old.sourceStep.text)})`
      : scoringCode(was.project, oldScorer) !== scoringCode(is.project, scorer) &&
        `open on ${score}, which is now worked out by other code`,
  ];
  return phrases.flatMap((phrase) => (phrase ? { phrase, detail } : []));
}

function thresholdAt(project: Project, { calibration, alphaPermille }: ConfidenceGate): number {
  return thresholdOf(project.calibration(calibration.file)?.examples ?? [], alphaPermille);
}

/** Without its strings, so that a prompt can be reworded. */
function scoringCode(project: Project, step: Step | undefined): string | undefined {
  const source = step?.kind === "source" ? step.source?.file : undefined;
  return source && digestOfFunction(project, mainOf(project.module(source)), "without strings");
}
