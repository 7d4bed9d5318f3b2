import type { Item, Name } from "../../../grammar/ast";
import { locate, type Module } from "../../language/module";
import type { Fix } from "../finding";
import type { Report } from "../rule";

interface Addition {
  readonly item: Item;
  readonly name: Name;
  /** What the reference calls the same builtin, if it has it. */
  readonly portableName: string | undefined;
}

/** The one hint for a file that uses what we add to the language: its own builtins and types, or a `main` with parameters. */
export function reportAdditions(module: Module, isPortable: boolean): Report | undefined {
  const additions = [...module.typesWhere(hasAdditions), ...module.functionsWhere(hasAdditions)].flatMap((checked) =>
    checked.additions.map((name): Addition => {
      const referent = checked.referentOf(name);
      return {
        item: checked.item,
        name,
        portableName: referent?.kind === "builtin" ? referent.builtin.referenceNames[0] : undefined,
      };
    }),
  );
  const main = module.functionNamed("main")?.item;
  const [parameter] = main?.parameters ?? [];
  const cause = "It would not run this file at all.";
  if (main && parameter) {
    return {
      severity: "hint",
      location: locate(module, main, parameter.name),
      fact: "The reference passes no arguments to `main`.",
      cause,
      wayOut: "There, inputs are read with `step_input`.",
    };
  }
  const shown = additions.find(({ portableName }) => !portableName) ?? additions[0];
  if (!shown) return undefined;
  const { item, name, portableName } = shown;
  const fix = (): Fix => ({
    title: "Write the reference's names for the builtins in this file",
    kind: isPortable ? "safe" : "choice",
    edits: additions.map((each) => ({ ...locate(module, each.item, each.name), text: each.portableName as string })),
  });
  return {
    severity: "hint",
    location: locate(module, item, name),
    fact: `The reference has no \`${name.text}\`.`,
    cause,
    ...(portableName && { wayOut: `Its name there is \`${portableName}\`.`, fixes: () => [fix()] }),
  };
}

function hasAdditions({ additions }: { readonly additions: readonly Name[] }): boolean {
  return additions.length > 0;
}
