import type { FileSpan } from "../../../grammar/ast";
import type { FileId } from "../../language/location";
import type { Referent } from "../../language/module";
import { showSignature, showSlot, showType } from "../../language/show";
import type { Type } from "../../language/types";
import type { Project } from "../../project/project";
import type { SignatureHelp } from "../results";
import { explain, showVariant } from "./describe";
import { nameAt } from "./names";
import { openBrackets, tokensAround } from "./tokens";

/** Reads tokens, not the tree: the call is usually still unclosed. */
export function signatureHelp(project: Project, file: FileId, offset: number): SignatureHelp | undefined {
  const module = project.module(file);
  if (!module) return undefined;
  for (const { bracket, before, commas } of openBrackets(tokensAround(module.tree, offset), offset).reverse()) {
    const at = bracket.text === "(" && before?.kind === "name" ? nameAt(module, before.start) : undefined;
    if (at?.role !== "read") continue;
    const form = at.referent && formOf(at.referent, at.name.text);
    if (!form || !at.referent) return undefined;
    return {
      label: form.label,
      parameters: spansOf(form),
      activeParameter: commas,
      documentation: explain(project, at.referent, at),
    };
  }
  return undefined;
}

interface Form {
  readonly label: string;
  readonly parameters: readonly string[];
}

function formOf(referent: Referent, spelling: string): Form | undefined {
  switch (referent.kind) {
    case "function":
    case "builtin": {
      const callee = referent.kind === "function" ? referent.signature : referent.builtin;
      return { label: showSignature(callee, spelling), parameters: callee.parameters.map(showSlot) };
    }
    case "local":
      return formOfValue(spelling, referent.type);
    case "field":
      return formOfValue(spelling, referent.record.fields[referent.index]?.type);
    case "variant": {
      const variant = referent.enum.variants[referent.index];
      if (!variant?.payload) return undefined;
      return { label: `${referent.enum.name}::${showVariant(variant)}`, parameters: [showType(variant.payload)] };
    }
    case "type":
      return undefined;
  }
}

function formOfValue(name: string, type: Type | undefined): Form | undefined {
  if (type?.kind !== "function") return undefined;
  const parameters = type.parameters.map(showType);
  return { label: `${name}: Fn(${parameters.join(", ")}) -> ${showType(type.result)}`, parameters };
}

function spansOf({ label, parameters }: Form): FileSpan[] {
  let next = label.indexOf("(") + 1;
  return parameters.map(({ length }) => {
    const start = next;
    next += length + ", ".length;
    return { start, end: start + length };
  });
}
