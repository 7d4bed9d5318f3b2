// One stored run: on the graph, in the output view, and in the debugger. The editor never adds to a store.
import { commands, Disposable, debug, env, SourceBreakpoint, Uri, window } from "vscode";
import { STORED_RUN, type StoredRunView } from "../../server/protocol/stored-runs";
import { forLabel, forNotification, shorten } from "../../server/protocol/text";
import { launch } from "../debugger";
import { createGraphPanels, type GraphSource } from "../graph/panels";
import { hasTrust, oncePerDoubleClick, type Server } from "../server";
import { pickOne } from "../targets";
import type { RunLog } from "./run-output";
import { type Row, registerRunsView, SHOW_STORED_RUN, watchStore } from "./runs-view";

export function registerStoredRuns(server: Server, log: RunLog, extensionUri: Uri): Disposable {
  const once = oncePerDoubleClick();
  const read = ({ dataDir, run }: Row) => server.request<StoredRunView>(STORED_RUN, { dataDir, run });

  /** A store may be damaged, or pruned while it is in view. */
  async function withRun(row: Row, action: (view: StoredRunView) => Promise<void> | void): Promise<void> {
    await read(row).then(action, (error: Error) => void window.showErrorMessage(forNotification(error.message)));
  }

  const debugRun = ({ dataDir, run, step }: Row) =>
    once([dataDir, run, step], () => withRun({ dataDir, run }, (view) => debugStep({ dataDir, run, step }, view)));

  function sourceOf(subject: string): GraphSource {
    const row: Row = JSON.parse(subject);
    return {
      subject: () => subject,
      watch: (refresh) => watchStore(row, refresh),
      load: () =>
        read(row).then(
          ({ graph, steps, mode, status, programs }) => ({
            title: `Run ${row.run.slice(0, 6)}: ${shorten(graph.name, 30)}`,
            content: {
              graph,
              remark: "",
              outcomes: steps,
              stored: { label: `${mode} run ${row.run}, ${status}`, programs },
            },
          }),
          (error: Error) => ({ title: undefined, content: { remark: error.message, outcomes: [] } }),
        ),
      serve: (request) => (request.kind === "debug" ? debugRun({ ...row, step: request.step }) : undefined),
    };
  }

  const panels = createGraphPanels(server, extensionUri, "boruna.storedRun", sourceOf);
  return Disposable.from(
    registerRunsView(server),
    panels,
    commands.registerCommand(SHOW_STORED_RUN, ({ dataDir, run }: Row) =>
      withRun({ dataDir, run }, (view) => {
        panels.show(JSON.stringify({ dataDir, run }), true);
        log.show(view.log);
      }),
    ),
    commands.registerCommand("boruna.debugStoredRun", debugRun),
    commands.registerCommand("boruna.copyRunId", ({ run }: Row) => env.clipboard.writeText(run)),
  );
}

/** Without a step, it is the one that failed, or else the user's pick. */
async function debugStep({ dataDir, run, step: given }: Row, { graph, steps, programs }: StoredRunView): Promise<void> {
  if (!hasTrust()) return;
  const failed = steps.find(({ id, status }) => status === "failed" && programs.includes(id))?.id;
  const choices = programs.map((id) => ({
    label: id,
    description: forLabel(steps.find((each) => each.id === id)?.detail ?? ""),
    value: id,
  }));
  const step = given ?? failed ?? (await pickOne(choices, "Which step?", "This run has not run any step's code."));
  if (step === undefined) return;
  const hasBreakpoint = debug.breakpoints.some(
    (each) => each.enabled && each instanceof SourceBreakpoint && each.location.uri.path.endsWith(".ax"),
  );
  await launch(Uri.parse(graph.workflow), {
    type: "boruna",
    request: "launch",
    name: `Debug step ${step} of run ${run.slice(0, 6)}`,
    dataDir: Uri.parse(dataDir).fsPath,
    run,
    step,
    // With nothing to stop it, the replay would be over before anything could be seen.
    stopOnEntry: step !== failed && !hasBreakpoint,
  });
}
