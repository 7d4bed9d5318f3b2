// The folder of stored runs. Each run has a folder of its own, with a journal, the long texts, and claims.
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toNativePath } from "../../host/disk";
import { errorCode, systemReason } from "../../host/system-error";
import type { FileId } from "../../language/location";
import { UsageProblem } from "../../project/usage-problem";
import type { StoredRunStatus } from "../../protocol/run-report";
import { JOURNAL_FILE, RUNS_FOLDER } from "../../protocol/stored-runs";
import type { Entry, StartEntry, StopEntry } from "../state";
import { syncFolder } from "./bytes";
import { claim, isClaimed } from "./claim";
import { JournalFile, readEnds } from "./journal-file";

const IGNORE_ALL = "# Stored runs hold real data.\n*\n";
const RUN_ID = /^[0-9a-f]{16}$/;

/** The names that a run's folder has while it is made and while it is removed. */
const IN_PASSING = /^(new-[0-9a-f]{16}|[0-9a-f]{16}-removed)$/;
/** Such a folder is without a claim for a moment, but never for this long. */
const PASSING_MS = 60_000;

export interface ListedRun {
  readonly id: string;
  /** Undefined if the journal cannot be read. */
  readonly start: StartEntry | undefined;
  readonly stop: StopEntry | undefined;
  readonly status: StoredRunStatus;
}

/** A run's files. Only whoever holds the run may append to them. */
export interface OpenRun {
  readonly file: JournalFile;
  readonly entries: readonly Entry[];
  /** Whether another process holds it. */
  readonly isRunning: boolean;
  close(): void;
}

/** Every method throws a `UsageProblem` that names the cause. */
export class Store {
  private readonly folder: string;
  private readonly runs: string;

  /** `name` is the folder as the user knows it. */
  constructor(
    folder: FileId,
    private readonly name: string,
  ) {
    this.folder = toNativePath(folder);
    this.runs = join(this.folder, RUNS_FOLDER);
  }

  /** The run appears whole or not at all. `begin` writes its first entries. */
  create(id: string, isLive: boolean, begin: (file: JournalFile) => void): Promise<OpenRun> {
    return this.explaining("written", async () => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      // A folder that holds other things, such as the project, is not ours to hide or to close.
      if (readdirSync(this.folder).length === 0 && !isOpenToOthers(this.folder)) ignoreInGit(this.folder);
      mkdirSync(this.runs, { recursive: true, mode: 0o700 });
      ignoreInGit(this.runs);
      if (isLive) this.requirePrivate();
      const unborn = join(this.runs, `new-${id}`);
      mkdirSync(unborn, { mode: 0o700 });
      const release = await claim(unborn);
      const file = new JournalFile(unborn);
      try {
        file.create();
        begin(file);
        file.moveTo(join(this.runs, id));
        syncFolder(this.runs);
      } catch (error) {
        file.close();
        rmSync(unborn, { recursive: true, force: true });
        throw error;
      }
      return this.opened(file, [], () => release(join(this.runs, id)));
    });
  }

  /** For reading. It waits for nobody. */
  read(id: string): Promise<OpenRun> {
    return this.explaining("read", async () => {
      const folder = this.folderOf(id);
      const file = new JournalFile(folder);
      return { file, isRunning: isClaimed(folder), entries: file.read(), close: () => undefined };
    });
  }

  /** For going on with the run, which no other process can do until it is closed. */
  hold(id: string, isLive: boolean): Promise<OpenRun> {
    return this.explaining("written", async () => {
      if (isLive) this.requirePrivate(id);
      const folder = this.folderOf(id);
      const release = await claim(folder);
      const file = new JournalFile(folder);
      try {
        return this.opened(file, file.read(), () => release(folder));
      } catch (error) {
        release(folder);
        throw error;
      }
    });
  }

  /** Reads only the first and the last entry of each journal. */
  list(): Promise<ListedRun[]> {
    return this.explaining("read", async () => {
      return this.namesLike(RUN_ID).map((id) => {
        const folder = join(this.runs, id);
        const { start, stop } = readEnds(folder);
        return {
          id,
          start,
          stop,
          status: start ? (stop?.status ?? (isClaimed(folder) ? "running" : "interrupted")) : "damaged",
        };
      });
    });
  }

  /** Removes the run if nobody holds it and `isWanted` still says so. Answers whether it did. */
  remove(id: string, isWanted: (stop: StopEntry | undefined) => boolean): Promise<boolean> {
    return this.explaining("written", async () => {
      const folder = this.folderOf(id);
      if (isClaimed(folder)) return false;
      const release = await claim(folder);
      if (!isWanted(readEnds(folder).stop)) {
        release(folder);
        return false;
      }
      // Under another name, a run that is only half removed is never taken for a damaged one.
      renameSync(folder, `${folder}-removed`);
      rmSync(`${folder}-removed`, { recursive: true });
      return true;
    });
  }

  /** Removes what killed processes left of the runs that they were making or removing. */
  removeLeftovers(): Promise<void> {
    return this.explaining("written", async () => {
      for (const name of this.namesLike(IN_PASSING)) {
        const folder = join(this.runs, name);
        const status = lstatSync(folder, { throwIfNoEntry: false });
        if (status?.isDirectory() && status.mtimeMs < Date.now() - PASSING_MS && !isClaimed(folder))
          rmSync(folder, { recursive: true, force: true });
      }
    });
  }

  /** Whoever can change a store can forge an approval, and whoever can read it has the run's data. */
  private requirePrivate(id?: string): void {
    const isOurs = existsSync(join(this.folder, ".gitignore")) && readdirSync(this.folder).length === 2;
    const run = id === undefined ? [] : [this.folderOf(id), join(this.folderOf(id), JOURNAL_FILE)];
    for (const path of [this.folder, this.runs, ...run]) {
      const status = lstatSync(path);
      const name = path === this.folder ? this.name : join(this.name, path.slice(this.folder.length));
      const refuse = (why: string): UsageProblem => new UsageProblem(`A live run cannot trust \`${name}\`, as ${why}.`);
      if (status.isSymbolicLink()) throw refuse("it is a link. Name the folder itself with `--data-dir`");
      if (path === this.folder && !isOurs) continue;
      if (process.getuid && status.uid !== process.getuid()) throw refuse("it belongs to another user");
      if (isOpenToOthers(path))
        throw refuse(`it is open to others. If nobody else has changed it, run \`chmod -R go-rwx ${name}\``);
    }
  }

  private namesLike(pattern: RegExp): string[] {
    return existsSync(this.runs) ? readdirSync(this.runs).filter((name) => pattern.test(name)) : [];
  }

  private opened(file: JournalFile, entries: readonly Entry[], release: () => void): OpenRun {
    const close = (): void => {
      file.close();
      release();
    };
    return { file, entries, isRunning: false, close };
  }

  private folderOf(id: string): string {
    const folder = join(this.runs, String(id));
    if (RUN_ID.test(id) && lstatSync(folder, { throwIfNoEntry: false })) return folder;
    throw new UsageProblem(
      `There is no run \`${id}\` in \`${this.name}\`. \`boruna workflow list\` shows the stored runs.`,
    );
  }

  private async explaining<Result>(verb: string, work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof UsageProblem) throw error;
      throw new UsageProblem(`The store \`${this.name}\` cannot be ${verb}: ${systemReason(error)}.`);
    }
  }
}

/** Windows has no such modes, and gives a new folder the rights of its parent. */
function isOpenToOthers(path: string): boolean {
  return process.platform !== "win32" && (lstatSync(path).mode & 0o077) !== 0;
}

function ignoreInGit(folder: string): void {
  try {
    writeFileSync(join(folder, ".gitignore"), IGNORE_ALL, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}
