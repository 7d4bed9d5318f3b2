import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import spawn from "cross-spawn";
import { decodeData } from "../../../host/decode-text";
import { systemReason } from "../../../host/system-error";
import { withDeadline } from "../deadline";
import type { CommandProvider, Question } from "./providers";

const MAX_ERROR_BYTES = 1024 * 1024;

const isWindows = (): boolean => process.platform === "win32";

/** Runs the command with the prompt on its input. There is no shell, except the one that a `.cmd` file needs on Windows. */
export function askCommand(provider: CommandProvider, { prompt, model, signal }: Question): Promise<string> {
  if (/^-|\p{Cc}/u.test(model)) {
    throw new Error("a model's name may not start with `-` or hold a control character");
  }
  // A batch file reads its arguments a second time, which no escaping survives.
  if (isWindows() && /["%&|<>^!()]/.test(model)) {
    throw new Error("on Windows, a model's name may not hold any of `\"%&|<>^!()`");
  }
  const [program = "", ...rest] = provider.command.map((part) => part.replaceAll("{model}", () => model));
  const late = (): Error => new Error(`\`${program}\` did not finish within ${provider.timeoutMs} ms (\`timeout_ms\`)`);
  return withDeadline(provider.timeoutMs, signal, late, async (limited) => {
    const child = spawn(program, rest, { detached: !isWindows(), windowsHide: true });
    // A program may answer without reading all of the prompt; its exit status tells whether it failed.
    child.stdin?.on("error", () => child.stdin?.destroy()).end(prompt);
    try {
      const output = await outputOf(child, program, provider.maxOutputBytes, limited);
      return decodeData(output, `the output of \`${program}\``).trimEnd();
    } catch (error) {
      stop(child);
      throw error;
    }
  });
}

function outputOf(child: ChildProcess, program: string, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const fail = (problem: string): void => reject(new Error(`\`${program}\` ${problem}`));
    const output: Buffer[] = [];
    let size = 0;
    let complaint = "";
    child.stdout?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) fail(`wrote more than ${maxBytes} bytes (\`max_output_bytes\`)`);
      else output.push(chunk);
    });
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      if (complaint.length < MAX_ERROR_BYTES) complaint += text;
    });
    child.on("error", (error) => fail(`could not be started: ${systemReason(error)}`));
    child.on("close", (status, killer) => {
      if (status === 0) resolve(Buffer.concat(output));
      else fail(`ended with ${killer ?? `status ${status}`}${complaint.trim() && `: ${complaint.trim()}`}`);
    });
    signal.addEventListener("abort", () => reject(signal.reason));
  });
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
