import type { FileId } from "../../engine";
import { LIST_TESTS, RUN_TESTS, type RunTestsParameters, TEST_ENDED, type TestEnded } from "../../protocol/test-report";
import { answer, refusal, type Session, sendAndForget } from "../session";

/** For a client with a view of tests. They run on the text in the buffers, in the run process. */
export function serveTests(session: Session, requireTrust: () => void): void {
  const { engine, editor, analysis, connection, uris } = session;

  answer(session, LIST_TESTS, async () => (await engine.tests()).list([...analysis.search().files]));

  answer(session, RUN_TESTS, async ({ id, tests, coverage, seed }: RunTestsParameters, token) => {
    requireTrust();
    if (tests !== undefined && !(Array.isArray(tests) && tests.every((each) => typeof each?.file === "string")))
      throw refusal(`${RUN_TESTS} takes a list of \`tests\`, each with a \`file\` and a \`name\`.`);
    const names = new Map<FileId, Set<string>>();
    for (const { file: uri, name } of tests ?? []) {
      const file = uris.fileOf(uri);
      names.set(file, (names.get(file) ?? new Set<string>()).add(name));
    }
    const [only, second] = names.keys();
    if (only && !second) editor.rereadForRun(only);
    else editor.reread();
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    const { report } = await (await engine.tests()).run({
      paths: [...(tests ? names.keys() : analysis.search().files)],
      ...(tests && { isWanted: (file, name) => names.get(file)?.has(name) === true }),
      coverage,
      seed,
      signal: controller.signal,
      onResult: (result) => sendAndForget(connection.sendNotification(TEST_ENDED, { id, result } satisfies TestEnded)),
    });
    return report;
  });
}
