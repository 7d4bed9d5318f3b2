// One process at a time holds a run. Lock libraries take a lock over once its holder has been silent for a while, which
// would both delay a resume after a kill and let two processes in while one computes. Here the holder's life decides.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../host/system-error";
import { UsageProblem } from "../../project/usage-problem";

const CLAIM = /^claim\.(\d+)\.(\d*)\.[0-9a-f]+\.(.*)$/;
/** Long enough for another process to record a decision. */
const PATIENCE_MS = 1500;

/**
 * Each contender leaves a file and then looks for others, so of two at least one sees the other and steps back.
 * Answers with the function that gives the claim up, which takes the folder's name of that time.
 */
export async function claim(folder: string): Promise<(folder: string) => void> {
  const own = `claim.${process.pid}.${statusOf(process.pid)?.birth ?? ""}.${randomBytes(4).toString("hex")}.${machine()}`;
  const release = (from: string): void => rmSync(join(from, own), { force: true });
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(5 + Math.random() * 40)) {
    writeFileSync(join(folder, own), "", { mode: 0o600 });
    const others = readdirSync(folder).filter((name) => CLAIM.test(name) && name !== own);
    const holder = others.find(isAlive);
    if (!holder) {
      for (const name of others) rmSync(join(folder, name), { force: true });
      return release;
    }
    release(folder);
    if (performance.now() < deadline) continue;
    const [, pid, , where] = CLAIM.exec(holder) as string[];
    if (where === machine()) throw new UsageProblem(`The run is held by process ${pid}. Wait until that has ended.`);
    const advice = `If that has ended, remove \`${join(folder, holder)}\`.`;
    throw new UsageProblem(`The run is held by process ${pid} on the machine \`${where}\`. ${advice}`);
  }
}

export function isClaimed(folder: string): boolean {
  return readdirSync(folder).some(isAlive);
}

function isAlive(name: string): boolean {
  const [, pid, birth, where] = CLAIM.exec(name) ?? [];
  if (where !== machine()) return pid !== undefined;
  const status = statusOf(Number(pid));
  // The id of a process that has ended is given out again.
  if (status) return !status.hasEnded && (birth === "" || birth === status.birth);
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Only Linux tells. The fields follow the program's name, which stands in brackets. */
function statusOf(pid: number): { readonly birth: string | undefined; readonly hasEnded: boolean } | undefined {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "latin1")
      .replace(/^.*\) /s, "")
      .split(" ");
    return { birth: fields[19], hasEnded: fields[0] === "Z" };
  } catch {
    return undefined;
  }
}

function machine(): string {
  return hostname().replace(/[^\w.-]/g, "_");
}
