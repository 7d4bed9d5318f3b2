import { apply, type Entry, type Kept, type RunState } from "./state";

/** Where a run's entries go as they happen: its store, or its evidence bundle. */
export interface JournalSink {
  /** Throws an error with a message for the user if the entry could not be written. */
  append(entry: Entry): void;
}

/** Holds the texts that are too long for an entry. */
export interface TextKeeper {
  /** With `apart`, even a short text is kept out of its entry. */
  keep(text: string, apart?: boolean): Kept;
  fetch(kept: Kept): string;
}

const IN_MEMORY: TextKeeper = { keep: (text) => text, fetch: (kept) => kept as string };

/** The one way in which a run's state changes, so that what is on record is always what the run goes by. */
export class Journal {
  /** Why something could not be written. From then on the run must make no call. */
  trouble: string | undefined;

  constructor(
    readonly state: RunState,
    private readonly sinks: readonly JournalSink[] = [],
    private readonly keeper: TextKeeper = IN_MEMORY,
  ) {}

  /** Whether anyone reads the entries. If not, what only a later process would need is left out. */
  get isKept(): boolean {
    return this.sinks.length > 0;
  }

  /** Whether long texts lie on disk, so that a value need not be held in memory. */
  get isStored(): boolean {
    return this.keeper !== IN_MEMORY;
  }

  add(entry: Entry): void {
    apply(this.state, entry);
    for (const sink of this.sinks) {
      try {
        sink.append(entry);
      } catch (error) {
        this.trouble ??= (error as Error).message;
      }
    }
  }

  keep(text: string, apart?: boolean): Kept {
    try {
      return this.keeper.keep(text, apart);
    } catch (error) {
      this.trouble ??= (error as Error).message;
      return text;
    }
  }

  fetch(kept: Kept): string {
    return typeof kept === "string" ? kept : this.keeper.fetch(kept);
  }
}
