import { addTo, sameElements } from "../lists";
import type { FileId } from "../location";
import type { Named, Scope, Signature } from "../module";
import { BUILTIN_RECORDS, type DeclaredType, type EnumType, sameDeclaration } from "../types";
import type { FunctionTable } from "./function-table";

/** Several imports offer the name. */
export class Ambiguity {
  constructor(readonly files: readonly FileId[]) {}
}

/** `hidden`: not found, but an unresolved import or unreadable text may well declare it. */
export type Meaning<Entry> = Entry | Ambiguity | "hidden" | undefined;

export function isFound<Entry extends object>(meaning: Meaning<Entry>): meaning is Entry {
  return typeof meaning === "object" && !(meaning instanceof Ambiguity);
}

/** The names that broken parts of a file may declare. */
export type HiddenNames = "all" | readonly string[];

/** The functions or the types of one file: its own, then its imports'. Importing copies nothing. */
abstract class Namespace<Entry extends { readonly file: FileId | undefined; readonly name: string }> {
  private merged: Map<string, Entry> | undefined;
  private hiddenSet: ReadonlySet<string> | undefined;

  constructor(
    readonly own: Named<Entry>,
    private readonly imported: readonly Named<Entry>[],
    private readonly hidden: HiddenNames,
    /** In a test file, the items of the file that it tests. They win over imports, as they do there. */
    private readonly tested?: Named<Entry>,
  ) {}

  protected abstract isImportable(name: string): boolean;
  protected abstract areSame(left: Entry, right: Entry): boolean;

  meaningOf(name: string): Meaning<Entry> {
    return (
      this.own.get(name) ??
      this.tested?.get(name) ??
      this.importedMeaningOf(name) ??
      (this.hides(name) ? "hidden" : undefined)
    );
  }

  /** An ambiguous name has its first meaning here. */
  all(): Named<Entry> {
    if (this.imported.length === 0) return this.own;
    if (this.merged) return this.merged;
    this.merged = new Map();
    for (const entries of [this.own, ...this.imported]) {
      const offersAll = entries === this.own || entries === this.tested;
      for (const entry of entries.values()) {
        const { name } = entry;
        if ((offersAll || this.isImportable(name)) && !this.merged.has(name)) this.merged.set(name, entry);
      }
    }
    return this.merged;
  }

  hasSurroundings(imported: readonly Named<Entry>[], hidden: HiddenNames): boolean {
    if (!sameElements(this.imported, imported)) return false;
    return hidden === "all" || this.hidden === "all" ? hidden === this.hidden : sameElements(this.hidden, hidden);
  }

  private importedMeaningOf(name: string): Entry | Ambiguity | undefined {
    if (this.imported.length === 0 || !this.isImportable(name)) return undefined;
    const offers: Entry[] = [];
    for (const entries of this.imported) {
      const entry = entries.get(name);
      if (entry && !offers.some((offer) => this.areSame(offer, entry))) offers.push(entry);
    }
    return offers.length > 1 ? new Ambiguity(offers.flatMap(({ file }) => file ?? [])) : offers[0];
  }

  private hides(name: string): boolean {
    if (this.hidden === "all") return true;
    if (this.hidden.length === 0) return false;
    this.hiddenSet ??= new Set(this.hidden);
    return this.hiddenSet.has(name);
  }
}

export class FunctionNamespace extends Namespace<Signature> {
  constructor(
    readonly table: FunctionTable,
    imported: readonly Named<Signature>[],
    hidden: HiddenNames,
    tested: Named<Signature> | undefined,
  ) {
    super(table, imported, hidden, tested);
  }

  /** There is no telling which of two unlike namesakes a call means, and the repeat has its finding already. */
  override meaningOf(name: string): Meaning<Signature> {
    return this.table.overloaded.has(name) ? "hidden" : super.meaningOf(name);
  }

  protected isImportable(name: string): boolean {
    return name !== "main";
  }

  protected areSame(left: Signature, right: Signature): boolean {
    return left === right;
  }
}

export class TypeNamespace extends Namespace<DeclaredType> {
  private enumsByVariant: Map<string, EnumType[]> | undefined;

  override meaningOf(name: string): Meaning<DeclaredType> {
    return super.meaningOf(name) ?? BUILTIN_RECORDS.get(name);
  }

  protected isImportable(): boolean {
    return true;
  }

  protected areSame(left: DeclaredType, right: DeclaredType): boolean {
    return sameDeclaration(left, right);
  }

  enumsWith(variant: string): readonly EnumType[] {
    this.enumsByVariant ??= indexVariants(this.all().values());
    return this.enumsByVariant.get(variant) ?? [];
  }
}

function indexVariants(types: Iterable<DeclaredType>): Map<string, EnumType[]> {
  const index = new Map<string, EnumType[]>();
  for (const type of types) {
    if (type.kind !== "enum") continue;
    for (const name of type.positions.keys()) addTo(index, name, type);
  }
  return index;
}

export class FileScope implements Scope {
  constructor(
    readonly functionNames: FunctionNamespace,
    readonly typeNames: TypeNamespace,
  ) {}

  get functions(): Named<Signature> {
    return this.functionNames.all();
  }

  get types(): Named<DeclaredType> {
    return this.typeNames.all();
  }

  enumsWith(variant: string): readonly EnumType[] {
    return this.typeNames.enumsWith(variant);
  }
}
