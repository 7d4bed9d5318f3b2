// Tests in the Test Explorer and the gutter. The language server finds and runs them.
import {
  type DebugSession,
  Disposable,
  debug,
  FileCoverage,
  StatementCoverage,
  type TestController,
  type TestItem,
  type TestItemCollection,
  type TestRun,
  TestRunProfileKind,
  type TestRunRequest,
  tests,
  Uri,
  window,
  workspace,
} from "vscode";
import {
  LIST_TESTS,
  RUN_TESTS,
  type RunTestsParameters,
  type TestListing,
  type TestReport,
} from "../../server/protocol/test-report";
import { forNotification } from "../../server/protocol/text";
import { hasTrust, type Server } from "../server";
import { rangeOf, showResult } from "./test-results";

export function registerTestExplorer(server: Server): Disposable {
  const controller = tests.createTestController("boruna", "Boruna");
  const statements = new WeakMap<FileCoverage, StatementCoverage[]>();
  /** A property that has failed gets the same values until it passes, so that a fix is tried on them. */
  const failingSeeds = new Map<string, number>();
  let listed = "";
  let lastRun = 0;

  async function refresh(): Promise<void> {
    // A server that is going away has nothing to list.
    const all = await server.request<TestListing[]>(LIST_TESTS, {}).catch(() => undefined);
    const text = JSON.stringify(all);
    if (!all || text === listed) return;
    listed = text;
    showTests(controller, all);
  }

  async function execute(run: TestRun, items: readonly TestItem[], given: RunTestsParameters): Promise<void> {
    const id = ++lastRun;
    const byId = new Map(items.map((item) => [item.id, item]));
    const listening = server.onTestEnded(({ id: ended, result }) => {
      const item = ended === id && !run.token.isCancellationRequested && byId.get(idOf(result));
      if (item) showResult(run, item, result);
    });
    const report = await server
      .request<TestReport>(RUN_TESTS, { ...given, id }, run.token)
      .finally(() => listening.dispose());
    for (const result of report.tests) {
      if (result.kind === "property" && result.status === "failed") failingSeeds.set(idOf(result), report.seed);
      else failingSeeds.delete(idOf(result));
    }
    for (const file of report.coverage?.files ?? []) {
      // A statement that holds others is marked on its first line, so that it does not paint over them.
      const details = file.statements.map((each) => new StatementCoverage(each.count, rangeOf(each, "first line")));
      const coverage = FileCoverage.fromDetails(Uri.parse(file.file), details);
      statements.set(coverage, details);
      run.addCoverage(coverage);
    }
  }

  async function runTests(request: TestRunRequest): Promise<void> {
    if (!hasTrust()) return;
    if (!request.include) await refresh();
    const excluded = new Set(request.exclude);
    const leavesOf = (item: TestItem): TestItem[] =>
      excluded.has(item) ? [] : item.parent ? [item] : itemsOf(item.children).flatMap(leavesOf);
    const items = (request.include ?? itemsOf(controller.items)).flatMap(leavesOf);
    const kind = request.profile?.kind;
    const seed =
      items.map(({ id }) => failingSeeds.get(id)).find((each) => each !== undefined) ??
      Math.floor(Math.random() * 2 ** 28);
    const run = controller.createTestRun(request);
    for (const item of items) run.enqueued(item);
    try {
      for (const item of kind === TestRunProfileKind.Debug ? items : []) {
        if (!(await debugTest(run, item, seed))) return;
      }
      const isAll = !request.include && excluded.size === 0;
      const wanted = isAll ? undefined : items.map(({ uri, label }) => ({ file: String(uri), name: label }));
      // After a debug session too, since that tells the editor no result.
      await execute(run, items, { tests: wanted, coverage: kind === TestRunProfileKind.Coverage, seed });
    } catch (error) {
      if (!run.token.isCancellationRequested) void window.showErrorMessage(forNotification((error as Error).message));
    } finally {
      run.end();
    }
  }

  controller.refreshHandler = refresh;
  controller.createRunProfile("Run", TestRunProfileKind.Run, runTests, true);
  controller.createRunProfile("Debug", TestRunProfileKind.Debug, runTests, true);
  const covering = controller.createRunProfile("Coverage", TestRunProfileKind.Coverage, runTests, true);
  covering.loadDetailedCoverage = async (_, file) => statements.get(file) ?? [];
  return Disposable.from(controller, server.onProjectChanged(refresh));
}

/** One file has several spellings as a URI. */
function idOf({ file, name }: TestListing): string {
  return `${Uri.parse(file)}#${name}`;
}

function itemsOf(collection: TestItemCollection): TestItem[] {
  return Array.from(collection, ([, item]) => item);
}

/** Tests stand under their file, and scenarios under their folder. An item that stays keeps its result. */
function showTests(controller: TestController, all: readonly TestListing[]): void {
  const groups = new Map<TestItem, TestItem[]>();
  const place = (collection: TestItemCollection, id: string, label: string, uri: Uri): TestItem => {
    const known = collection.get(id);
    const item = known ?? controller.createTestItem(id, label, uri);
    if (!known) collection.add(item);
    return item;
  };
  for (const test of all) {
    const file = Uri.parse(test.file);
    const home = test.kind === "scenario" ? Uri.joinPath(file, "..") : file;
    const isRoot = workspace.getWorkspaceFolder(home)?.uri.path === home.path;
    const group = place(controller.items, String(home), isRoot ? "scenarios" : workspace.asRelativePath(home), home);
    const item = place(group.children, idOf(test), test.name, file);
    const range = rangeOf(test.location);
    if (!item.range?.isEqual(range)) item.range = range;
    if (!groups.get(group)?.push(item)) groups.set(group, [item]);
  }
  controller.items.replace([...groups.keys()]);
  for (const [group, items] of groups) group.children.replace(items);
}

/** Settles when the session has ended, with whether the next test is to be debugged. */
async function debugTest(run: TestRun, { uri, label }: TestItem, seed: number): Promise<boolean> {
  const configuration = {
    type: "boruna",
    request: "launch",
    name: `Debug ${label}`,
    program: uri?.fsPath,
    test: label,
    seed,
  };
  const { token } = run;
  const subscriptions: Disposable[] = [];
  const isOurs = (session: DebugSession | undefined): boolean =>
    session?.configuration.test === label && session.configuration.seed === seed;
  const ended = new Promise((resolve) => {
    subscriptions.push(
      debug.onDidTerminateDebugSession((session) => isOurs(session) && resolve(undefined)),
      token.onCancellationRequested(
        () => isOurs(debug.activeDebugSession) && debug.stopDebugging(debug.activeDebugSession),
      ),
    );
  });
  const hasStarted = await debug.startDebugging(uri && workspace.getWorkspaceFolder(uri), configuration);
  if (hasStarted) await ended;
  Disposable.from(...subscriptions).dispose();
  return hasStarted && !token.isCancellationRequested;
}
