// Stored runs, for a client to look at. The server only ever reads a store.
import { type FileId, nameOf, type StepOutline } from "../../engine";
import { toNativePath } from "../../host";
import type { GraphCapability, WorkflowGraph } from "../../protocol/graph";
import type { CallReport, StoredRunReport } from "../../protocol/run-report";
import { STORED_RUN, STORED_RUNS, type StoredRunParameters, type StoredRunView } from "../../protocol/stored-runs";
import { counted } from "../../protocol/text";
import { answer, type Session } from "../session";
import { programsIn, runView } from "./run-view";

/** As much as an editor can show without stalling. */
const DETAIL = { json: "none", maxCalls: 1000, maxShownLength: 50_000, maxCharacters: 4_000_000 } as const;
const MOST_DESTINATIONS = 3;

export function serveStoredRuns(session: Session): void {
  const { engine, uris, analysis } = session;
  const storeAt = (dataDir: string) => engine.storedRuns(toNativePath(uris.fileOf(dataDir)));

  answer(session, STORED_RUNS, async ({ dataDir }: StoredRunParameters) => (await storeAt(dataDir)).list());

  answer(session, STORED_RUN, async ({ dataDir, run }: StoredRunParameters): Promise<StoredRunView> => {
    const store = await storeAt(dataDir);
    const stored = await store.show(run, { detail: DETAIL });
    const { workflow, texts, outline } = await store.sources(run);
    const isChanged = ([file, text]: [FileId, string]) => bare(text) !== bare(analysis.text(file).text);
    const changed = [...texts].filter(isChanged).map(([file]) => `${nameOf(file)} has changed since this run.`);
    const wayOn = `The editor does not go on with a stored run. \`boruna workflow show ${run}\` prints the commands that do.`;
    const report = { ...stored, notes: [...stored.notes, ...changed, ...(stored.status === "paused" ? [wayOn] : [])] };
    const subject = `The ${report.mode} run ${run} of workflow ${report.workflow_name}`;
    const { status, summary, log, steps } = runView(report, { subject, placesOf: () => ({}) });
    const sourceSteps = new Set(outline.flatMap(({ id, kind }) => (kind === "source" ? id : [])));
    return {
      status,
      summary,
      log,
      steps,
      mode: report.mode === "live" ? "live" : "demo",
      graph: graphOf(session, workflow, outline, report),
      programs: report.step_order.filter((id) => sourceSteps.has(id) && report.step_results[id]?.attempt_count),
    };
  });
}

/** An editor keeps a text without its byte order mark, and may change its line ends. */
function bare(text: string): string {
  return text.replace(/^\uFEFF|\r/g, "");
}

function graphOf(
  { analysis, convert }: Session,
  workflow: FileId,
  outline: readonly StepOutline[],
  report: StoredRunReport,
): WorkflowGraph {
  const { placesOf } = analysis.runSubject({ workflow });
  const callsOf = new Map(programsIn(report).map(({ step_id, calls }) => [step_id, calls]));
  return {
    workflow: report.workflow,
    name: report.workflow_name,
    policy: report.policy,
    steps: outline.map(({ id, kind }) => {
      const { main, definition = { file: workflow, start: 0, end: 0 } } = placesOf(id);
      const capabilities = capabilitiesOf(callsOf.get(id) ?? []);
      return { id, kind, location: convert.location(definition), source: main && convert.location(main), capabilities };
    }),
    edges: outline.flatMap(({ id, dependencies }) => dependencies.map((from) => ({ from, to: id }))),
  };
}

/** What the gateway said then, which today's policy has no bearing on. */
function capabilitiesOf(calls: readonly CallReport[]): GraphCapability[] {
  return [...new Set(calls.map(({ capability }) => capability))].map((name) => {
    const own = calls.filter(({ capability }) => capability === name);
    const denial = own.find(({ allowed }) => !allowed);
    const destinations = [...new Set(own.flatMap(({ destination }) => destination ?? []))];
    const reach =
      destinations.length > MOST_DESTINATIONS ? [...destinations.slice(0, MOST_DESTINATIONS), "…"] : destinations;
    return {
      name,
      verdict: denial ? "denied" : "allowed",
      reason: denial?.error ?? counted(own.length, "call"),
      reach,
    };
  });
}
