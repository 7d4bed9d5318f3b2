import { ALL_CAPABILITIES } from "../../capabilities/capability-set";
import { locate, locateName, type Module } from "../../language/module";
import type { Report, Rule } from "../rule";
import { undeclare } from "./annotation-edits";

export const frameworkPurity: Rule = {
  name: "framework-purity",
  summary: "A framework app's `update` or `view` has a capability annotation.",
  *source(module: Module): Iterable<Report> {
    const init = module.functionNamed("init");
    if (!init) return;
    for (const name of ["update", "view"]) {
      const checked = module.functionNamed(name);
      const annotation = checked?.item.annotation;
      if (!checked || !annotation?.names.length) continue;
      yield {
        severity: "error",
        code: "E007",
        location: locate(module, checked.item, annotation),
        fact: `\`${name}\` must be pure in a framework app, so it cannot declare capabilities.`,
        wayOut: "Remove the annotation, and let `update` return an effect record for the host to perform.",
        related: [
          { location: locateName({ module, checked: init }), message: "`init` makes this file a framework app" },
        ],
        fixes: () => {
          const edit = undeclare(module, checked, ALL_CAPABILITIES);
          return edit ? [{ title: `Remove the annotation of \`${name}\``, kind: "choice", edits: [edit] }] : [];
        },
      };
    }
  },
};
