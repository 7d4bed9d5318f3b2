import { isUtf8 } from "node:buffer";
import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import spawn from "cross-spawn";
import { systemReason } from "../../../host/system-error";
import { deadline } from "../../../vm/runtime/watchdog";
import { failure } from "../../failures";
import type { CommandProvider, ModelReply, ModelRequest } from "./providers";

const MAX_ERROR_BYTES = 1024 * 1024;

const isWindows = (): boolean => process.platform === "win32";

/** Runs the command with the prompt on its input. There is no shell, except the one that a `.cmd` file needs on Windows. */
export async function askCommand(provider: CommandProvider, question: ModelRequest): Promise<ModelReply> {
  const { prompt, model, output, signal } = question;
  if (/^-|\p{Cc}/u.test(model)) throw failure("a model's name may not start with `-` or hold a control character");
  // A batch file reads its arguments a second time, which no escaping survives.
  if (isWindows() && /["%&|<>^!()]/.test(model)) {
    throw failure("on Windows, a model's name may not hold any of `\"%&|<>^!()`");
  }
  signal.throwIfAborted();
  const [program = "", ...rest] = provider.command.map((part) => part.replaceAll("{model}", () => model));
  const child = spawn(program, rest, { detached: !isWindows(), windowsHide: true });
  // A command has no other way to be given a schema.
  const request = output
    ? `\n\nAnswer with JSON alone, which fits this JSON Schema:\n${JSON.stringify(output.schema)}\n`
    : "";
  // A program may answer without reading all of the prompt; its exit status tells whether it failed.
  child.stdin?.on("error", () => child.stdin?.destroy()).end(prompt + request);
  const bytes = await outputOf(child, program, provider, question).catch((error: unknown) => {
    stop(child);
    throw error;
  });
  if (!isUtf8(bytes)) throw failure(`the output of \`${program}\` is not UTF-8 text`);
  return { text: bytes.toString().trimEnd(), tokens: undefined };
}

function outputOf(
  child: ChildProcess,
  program: string,
  provider: CommandProvider,
  question: ModelRequest,
): Promise<Buffer> {
  const { timeoutMs, maxOutputBytes } = provider;
  let cancelDeadline: (() => void) | undefined;
  return new Promise<Buffer>((resolve, reject) => {
    const fail = (problem: string, detail?: string): void => reject(failure(`\`${program}\` ${problem}`, { detail }));
    const late = (): Error =>
      failure(`\`${program}\` did not finish within ${timeoutMs} ms (\`timeout_ms\`)`, { isTransient: true });
    cancelDeadline = deadline(timeoutMs, question.signal, late, reject);
    const output: Buffer[] = [];
    let size = 0;
    let complaint = "";
    child.stdout?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxOutputBytes) fail(`wrote more than ${maxOutputBytes} bytes (\`max_output_bytes\`)`);
      else output.push(chunk);
    });
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      if (complaint.length < MAX_ERROR_BYTES) complaint += text;
    });
    child.on("error", (error) => fail(`could not be started: ${systemReason(error)}`));
    child.on("close", (status, killer) => {
      if (status === 0) resolve(Buffer.concat(output));
      else fail(`ended with ${killer ?? `status ${status}`}`, question.hideKeys(complaint.trim()));
    });
  }).finally(() => cancelDeadline?.());
}

/** Ends the programs that it started, too. */
function stop(child: ChildProcess): void {
  child.stdout?.destroy();
  child.stderr?.destroy();
  if (child.pid === undefined) return;
  try {
    // Windows has no process groups, and would look for a bare `taskkill` in the working folder first.
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    if (isWindows()) spawn.sync(taskkill, ["/pid", `${child.pid}`, "/t", "/f"], { windowsHide: true });
    else process.kill(-child.pid, "SIGKILL");
  } catch {
    // The whole group has ended already.
  }
}
