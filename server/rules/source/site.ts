import type { Item, Span } from "../../../grammar/ast";
import { didYouMean } from "../../../grammar/explanation";
import { findBuiltin, spellingOf } from "../../language/builtins";
import type { FileId, Location } from "../../language/location";
import { type CheckedFunction, locate, type Module, type Signature } from "../../language/module";
import type { Problem } from "../../language/problems";
import { showType } from "../../language/show";
import { closestName } from "../../language/suggest";
import type { DeclaredType, Type } from "../../language/types";
import { relativePath } from "../../project/paths";
import type { Project } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";
import type { Severity } from "../../protocol/diagnostics";
import { quotedList } from "../../protocol/text";
import { changeTo, type Related } from "../finding";
import type { Report } from "../rule";

export type ProblemOf<Kind extends Problem["kind"]> = Extract<Problem, { readonly kind: Kind }>;

/** A report less what its problem already says. It is an error unless it has a severity. */
export type Wording = Omit<Report, "location" | "severity"> & { readonly severity?: Severity };

export type Wordings = {
  readonly [Kind in Problem["kind"]]?: (problem: ProblemOf<Kind>, site: ProblemSite) => Wording;
};

/** Each search reads every name in scope, so a file with thousands of unknown names gets no more than this. */
const MOST_SEARCHES = 50;

/** Reports those of the checker's problems that the rule has words for. */
export function reportProblems(module: Module, project: Project, wordings: Wordings, code?: string): Report[] {
  const reports: Report[] = [];
  const budget = { searches: MOST_SEARCHES };
  const report = (item: Item, problems: readonly Problem[], checked: CheckedFunction | undefined): void => {
    const site = new ProblemSite(project, module, item, checked, budget);
    for (const problem of problems) {
      const word = wordings[problem.kind] as ((problem: Problem, site: ProblemSite) => Wording) | undefined;
      if (word) reports.push({ severity: "error", code, location: site.locate(problem), ...word(problem, site) });
    }
  };
  for (const { item, problems } of module.typesWhere(hasProblems)) report(item, problems, undefined);
  for (const checked of module.functionsWhere(hasProblems)) report(checked.item, checked.problems, checked);
  return reports;
}

function hasProblems({ problems }: Pick<CheckedFunction, "problems">): boolean {
  return problems.length > 0;
}

/** The item in which a problem lies. Spans are the item's own. */
export class ProblemSite {
  constructor(
    readonly project: Project,
    readonly module: Module,
    readonly item: Item,
    readonly checked: CheckedFunction | undefined,
    private readonly budget: { searches: number },
  ) {}

  locate(span: Span): Location {
    return locate(this.module, this.item, span);
  }

  textOf(span: Span): string {
    const { start, end } = this.locate(span);
    return this.module.tree.text.slice(start, end);
  }

  related(span: Span, message: string): Related {
    return { location: this.locate(span), message };
  }

  replace(span: Span, text: string): TextEdit {
    return { ...this.locate(span), text };
  }

  insert(offset: number, text: string): TextEdit {
    return this.replace({ start: offset, end: offset }, text);
  }

  /** Whether a search through the names in scope is still affordable. */
  maySearch(): boolean {
    return this.budget.searches-- > 0;
  }

  closest(name: string, candidates: Iterable<string>): string | undefined {
    return this.maySearch() ? closestName(name, candidates) : undefined;
  }

  /** The spelling to suggest here, given any spelling of a builtin. Other names stay as they are. */
  spell(name: string): string {
    const { project, module, checked } = this;
    const builtin = findBuiltin(name);
    const isTaken = (short: string): boolean =>
      module.scope.functions.has(short) || checked?.locals.some((local) => local.name.text === short) === true;
    return builtin ? spellingOf(builtin, project.settingsFor(module.file).portable, isTaken) : name;
  }

  /** Links to a type's name, or to that of one of its fields or variants. */
  typeDeclaration(type: DeclaredType, member?: number): Related[] {
    const module = type.file && this.moduleOf(type.file);
    const item = module?.typeNamed(type.name)?.item;
    const name = (item?.kind === "record" ? item.fields : item?.variants)?.[member ?? -1]?.name ?? item?.name;
    return module && item && name ? [declaredAt(module, item, name)] : [];
  }

  /** Links to a function's name, or to that of one of its parameters. */
  functionDeclaration(signature: Pick<Signature, "file" | "name">, parameter?: number): Related[] {
    const module = this.moduleOf(signature.file);
    const item = module?.functionNamed(signature.name)?.item;
    const name = item?.parameters[parameter ?? -1]?.name ?? item?.name;
    return module && item && name ? [declaredAt(module, item, name)] : [];
  }

  moduleOf(file: FileId): Module | undefined {
    return file === this.module.file ? this.module : this.project.module(file);
  }

  showPath(file: FileId): string {
    return relativePath(this.project.rootOf(this.module.file), file);
  }
}

function declaredAt(module: Module, item: Item, name: Span & { readonly text: string }): Related {
  return { location: locate(module, item, name), message: `\`${name.text}\` is declared here.` };
}

/** The sentences, and a "did you mean" with its fix if there is a suggestion, else the fallback. */
export function suggesting(
  location: Location,
  fact: string,
  suggestion: string | undefined,
  fallback: string,
): Wording {
  if (suggestion === undefined) return { fact, wayOut: fallback };
  return { fact, wayOut: didYouMean(suggestion), fixes: () => [changeTo(suggestion, location)] };
}

const MOST_LISTED = 8;

/** "`a`, `b` and `c`". A long list is cut short. */
export function listed(names: Iterable<string>): string {
  const shown: string[] = [];
  for (const name of names) {
    if (shown.length === MOST_LISTED) return `${shown.map((each) => `\`${each}\``).join(", ")} and more`;
    shown.push(name);
  }
  return quotedList(shown, "and") || "none";
}

export function quoted(type: Type): string {
  return `\`${showType(type)}\``;
}
