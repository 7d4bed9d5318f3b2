import { type CapabilityName, capability, findCapability } from "../../capabilities/capabilities";
import { type CapabilitySet, hasCapability, namesIn } from "../../capabilities/capability-set";
import { type CheckedFunction, locate, type Module } from "../../language/module";
import type { Project } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";

export function declare(project: Project, module: Module, { item }: CheckedFunction, set: CapabilitySet): TextEdit {
  const names = namesIn(set)
    .map((name) => spellInSource(project, module, name))
    .join(", ");
  const insert = (at: number, text: string): TextEdit => ({ ...locate(module, item, { start: at, end: at }), text });
  if (!item.annotation) return insert(item.signatureEnd, ` !{${names}}`);
  const last = item.annotation.names.at(-1);
  return last ? insert(last.end, `, ${names}`) : insert(item.annotation.end - 1, names);
}

/** Takes the names out, and the whole annotation with the last of them. Undefined if a comment inside would be lost. */
export function undeclare(module: Module, { item }: CheckedFunction, set: CapabilitySet): TextEdit | undefined {
  if (!item.annotation) return undefined;
  const { text } = module.tree;
  const whole = locate(module, item, item.annotation);
  if (text.slice(whole.start, whole.end).includes("//")) return undefined;
  const kept = item.annotation.names.filter((written) => {
    const meant = findCapability(written.text);
    return !meant || !hasCapability(set, meant.name);
  });
  if (kept.length > 0) return { ...whole, text: `!{${kept.map((name) => name.text).join(", ")}}` };
  let { start } = whole;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return { ...whole, start, text: "" };
}

/** The reference cannot parse `actor.spawn` and `actor.send`, whose second word is a keyword. */
export function spellInSource(project: Project, module: Module, name: CapabilityName): string {
  const { alias, keyword } = capability(name);
  return alias && name.endsWith(`.${keyword}`) && project.settingsFor(module.file).portable ? alias : name;
}
