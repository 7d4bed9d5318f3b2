import type { FunctionItem } from "../../../grammar/ast";
import { namesIn } from "../../capabilities/capability-set";
import type { Local, Referent, Signature } from "../../language/module";
import { showSignature, showSlot, showType } from "../../language/show";
import type { DeclaredType, Variant } from "../../language/types";
import type { Project } from "../../project/project";
import { code, codeBlock, type Markup, paragraph, prose, strong } from "../markup";
import { type Declaration, declarationOf, nameOfReferent, topLevelDeclarationOf } from "./declarations";
import type { PlacedItem } from "./names";

const MOST_MEMBERS_SHOWN = 30;

/** The declaration as source, then what is known of it. `user` is the item in which the referent was met. */
export function describe(
  project: Project,
  referent: Referent,
  user: PlacedItem | Pick<PlacedItem, "module">,
  spelling?: string,
): Markup {
  return [codeBlock(showReferent(referent, spelling)), ...explain(project, referent, user)];
}

/** What the declaration's first line does not say. */
export function explain(project: Project, referent: Referent, user: PlacedItem | Pick<PlacedItem, "module">): Markup {
  if (referent.kind === "builtin") return [paragraph(...prose(referent.builtin.doc))];
  const declaration =
    "checked" in user ? declarationOf(project, referent, user) : topLevelDeclarationOf(project, referent);
  if (!declaration) return [];
  const { item } = declaration.checked;
  const { file } = declaration.module;
  const library = file === user.module.file ? undefined : project.packageOf(file);
  return [
    ...(referent.kind === "function" && item.kind === "function" ? contractsAndIntent(item, declaration) : []),
    ...commentAbove(declaration, referent).map((text) => paragraph(text)),
    paragraph(...prose(remarkOn(referent))),
    ...(library ? [paragraph("From the package ", code(library.name), ".")] : []),
  ];
}

export function showVariant({ name, payload }: Variant): string {
  return payload ? `${name}(${showType(payload)})` : name;
}

function showReferent(referent: Referent, spelling: string | undefined): string {
  switch (referent.kind) {
    case "local":
      return showLocal(referent);
    case "function":
      return showSignature(referent.signature);
    case "builtin":
      return showSignature(referent.builtin, spelling);
    case "type":
      return showDeclaration(referent.type);
    case "field": {
      const field = referent.record.fields[referent.index];
      return `${referent.record.name}.${field ? showSlot(field) : ""}`;
    }
    case "variant":
      return `${referent.enum.name}::${showVariant({
        name: nameOfReferent(referent),
        payload: referent.enum.variants[referent.index]?.payload,
      })}`;
  }
}

function showLocal({ origin, isMutable, name, type }: Local): string {
  const keyword = origin === "let" ? (isMutable ? "let mut " : "let ") : "";
  return keyword + showSlot({ name: name.text, type });
}

function showDeclaration(type: DeclaredType): string {
  const members = type.kind === "record" ? type.fields.map(showSlot) : type.variants.map(showVariant);
  const lines = members.slice(0, MOST_MEMBERS_SHOWN).map((member) => `    ${member},\n`);
  if (members.length > lines.length) lines.push(`    // and ${members.length - lines.length} more\n`);
  return `${type.kind === "record" ? "type" : "enum"} ${type.name} {${lines.length > 0 ? "\n" : ""}${lines.join("")}}`;
}

function contractsAndIntent({ clauses }: FunctionItem, { module, base }: Declaration): Markup {
  const contracts = clauses
    .filter(({ kind }) => kind !== "intent")
    .map(({ start, end }) => module.tree.text.slice(base + start, base + end).replaceAll("\r\n", "\n"));
  return [
    ...(contracts.length > 0 ? [codeBlock(contracts.join("\n"))] : []),
    ...clauses.flatMap((clause) =>
      clause.kind === "intent" ? [paragraph(strong("Intent:"), ` ${clause.text.value}`)] : [],
    ),
  ];
}

function remarkOn(referent: Referent): string {
  if (referent.kind === "function") return remarkOnEffects(referent.signature);
  if (referent.kind === "local" && referent.origin === "result") return "The value that the function returns.";
  return "";
}

function remarkOnEffects({ declared, isHost, isWhole, name }: Signature): string {
  if (!isWhole) return "";
  if (!declared) return "It declares no capability, so it can have no effect.";
  const names = namesIn(declared)
    .map((each) => `\`${each}\``)
    .join(", ");
  if (isHost) return `A host function: the gateway answers each call as ${names}. Its callers must declare that too.`;
  return name === "main" ? `It may use ${names}.` : `It may use ${names}. Its callers must declare that too.`;
}

/** The paragraphs of the comment lines that stand directly above a declaration that starts its line. */
function commentAbove({ module, base, checked, whole }: Declaration, referent: Referent): string[] {
  const { text } = module.tree;
  const lead = referent.kind === "local" ? /^\r?\n[ \t]*(?:let\s+(?:mut\s+)?)?$/ : /^\r?\n[ \t]*$/;
  const lines: string[] = [];
  let below = base + whole.start;
  for (const comment of checked.item.comments.filter(({ end }) => end <= whole.start).reverse()) {
    const start = base + comment.start;
    const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
    if (!lead.test(text.slice(base + comment.end, below)) || before.trim() !== "") break;
    lines.push(
      text
        .slice(start, base + comment.end)
        .replace(/^\/+/, "")
        .trim(),
    );
    below = start;
  }
  return lines
    .reverse()
    .filter((line) => !line.startsWith("boruna-ignore "))
    .join("\n")
    .split(/\n{2,}/);
}

/** The built-in types and their cases, and the keywords that a newcomer may not know from other languages: a form, then its meaning. */
const WORDS: ReadonlyMap<string, readonly [string, string]> = new Map([
  ["Int", ["Int", "A signed 64-bit integer. An overflow ends the run."]],
  ["Float", ["Float", "A 64-bit floating-point number."]],
  ["Bool", ["Bool", "`true` or `false`."]],
  ["String", ["String", "Text. Lengths and positions count UTF-8 bytes."]],
  ["Unit", ["Unit", "The type with the one value `()`."]],
  ["ActorId", ["ActorId", "An actor, as `spawn` gives it and `send` takes it."]],
  ["List", ["List<T>", "Items of one type, in order."]],
  ["Map", ["Map<String, T>", "Values of one type under String keys, which are kept sorted."]],
  ["Option", ["Option<T>", "`Some(value)` or `None`."]],
  ["Result", ["Result<T, E>", "`Ok(value)` or `Err(error)`."]],
  ["Some", ["Some(value: T) -> Option<T>", "A value that is there."]],
  ["None", ["None: Option<T>", "No value."]],
  ["Ok", ["Ok(value: T) -> Result<T, E>", "A success."]],
  ["Err", ["Err(error: E) -> Result<T, E>", "A failure."]],
  ["Fn", ["Fn(A, B) -> R", "A function as a value. Naming a function needs the capabilities that calling it needs."]],
  ["intent", ['intent "purpose"', "Says what the function is for. It has no effect on a run."]],
  ["requires", ["requires condition", "Checked on entry. If it is false, the run ends and shows the arguments."]],
  [
    "ensures",
    ["ensures condition", "Checked on every return, with the value as `result`. If it is false, the run ends."],
  ],
  ["emit", ["emit value", "Adds the value to the run's UI output, and gives that value."]],
  ["spawn", ["spawn function", "Starts an actor that runs a function without parameters, and gives its `ActorId`."]],
  ["send", ["send actor message", "Puts the message in the actor's mailbox."]],
  ["receive", ["receive", "Waits for this actor's next message, which must have the type that is expected here."]],
]);

export function describeWord(word: string): Markup | undefined {
  const entry = WORDS.get(word);
  return entry && [codeBlock(entry[0]), paragraph(...prose(entry[1]))];
}
