import type { Routes } from "../../project/analysis/why";
import type { Project } from "../../project/project";
import { colorsFor, displayLocation, printable } from "../terminal";

const LABEL_WIDTH = 46;

/** A line for each hop, with its position, and an empty line after each route. */
export function routeLines(project: Project, { routes, isComplete }: Routes, indent = ""): string[] {
  const colors = colorsFor(process.stdout);
  const lines = routes.flatMap((route) => [
    ...route.map(({ label, location }, index) => {
      const text = printable(`${indent}${index === 0 ? "" : "  → "}${label}`).padEnd(LABEL_WIDTH);
      return `${text}  ${colors.dim(printable(displayLocation(project, location)))}`;
    }),
    "",
  ]);
  return isComplete ? lines : [...lines, `${indent}There are too many routes to list: these are the shortest.`, ""];
}
