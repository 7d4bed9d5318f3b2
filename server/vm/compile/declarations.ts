import { importedModules } from "../../language/call-graph";
import { visitGroups } from "../../language/groups";
import type { FileId } from "../../language/location";
import type { CheckedFunction, Module, Signature } from "../../language/module";
import { type DeclaredType, sameDeclaration } from "../../language/types";

/** What a file and its imports declare, numbered as the reference does: in order of declaration, imports first. */
export class Declarations {
  private readonly modules = new Map<FileId, Module>();
  private readonly functionIds = new Map<CheckedFunction, number>();
  private readonly typesByName = new Map<string, { type: DeclaredType; id: number }[]>();
  private typeCount = 0;

  constructor(root: Module) {
    visitGroups(
      root,
      // The last is visited first.
      (module) => importedModules(module).reverse(),
      ({ file }) => this.modules.has(file),
      (group) => {
        for (const module of group) this.add(module, module === root);
      },
    );
  }

  moduleOf(file: FileId): Module {
    return this.modules.get(file) as Module;
  }

  functionOf({ file, name }: Signature): CheckedFunction {
    return this.moduleOf(file).functionNamed(name) as CheckedFunction;
  }

  functionId(checked: CheckedFunction): number {
    return this.functionIds.get(checked) ?? this.functionIds.size;
  }

  /** Identical declarations share the number of the first. */
  typeId(type: DeclaredType): number {
    return this.typesByName.get(type.name)?.find((known) => sameDeclaration(known.type, type))?.id as number;
  }

  private add(module: Module, isRoot: boolean): void {
    this.modules.set(module.file, module);
    for (const checked of module.functions) {
      if (isRoot || checked.signature.name !== "main") this.functionIds.set(checked, this.functionIds.size);
    }
    for (const { type } of module.types) {
      const namesakes = this.typesByName.get(type.name) ?? [];
      namesakes.push({ type, id: this.typeCount++ });
      this.typesByName.set(type.name, namesakes);
    }
  }
}
