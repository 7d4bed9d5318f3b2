import { parse } from "../../grammar/parse";
import { walk } from "../../grammar/walk";
import { checkModule } from "../../server/language/check-module";
import { showType } from "../../server/language/show";

/** Checks a text. `libraries` maps the names in its imports to checked modules. */
export function check(text, { file = "/main.ax", libraries = {}, previous } = {}) {
  const tree = parse(text, previous?.tree);
  const imports = tree.items
    .filter((item) => item.kind === "import")
    .map((item) => ({ item, modules: libraries[item.name?.text] && [libraries[item.name.text]] }));
  return checkModule(file, tree, imports, previous);
}

/** The kinds of all problems, the parser's too. */
export function problemsOf(module) {
  return [
    ...module.tree.items.flatMap(({ problems }) => problems.map(({ stage }) => stage)),
    ...[...module.types, ...module.functions].flatMap(({ problems }) => problems.map(({ kind }) => kind)),
  ];
}

/** The types of a function's locals, by name. */
export function localsOf(module, name = "main") {
  return Object.fromEntries(module.functionNamed(name).locals.map((local) => [local.name.text, showType(local.type)]));
}

/** The first node of a function that has exactly that text. */
export function nodeIn(module, checked, text) {
  const offset = module.tree.offsetOf(checked.item);
  const found = [];
  walk(checked.item, (node) => {
    if (module.tree.text.slice(offset + node.start, offset + node.end) === text) found.push(node);
  });
  return found[0];
}
