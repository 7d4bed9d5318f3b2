import { messageOf } from "../../../grammar/explanation";
import { findCapability } from "../../capabilities/capabilities";
import { whyWithin } from "../../project/analysis/why-within";
import { counted } from "../../project/wording";
import { notACapability } from "../../rules/capabilities/wording";
import { hidingErrors } from "../../rules/hiding-errors";
import { routesJson } from "../../rules/routes-json";
import { CommandError } from "../exit";
import { filesAt, openProject, toPaths } from "../open-project";
import { displayPath, printable, printJson, printLines } from "../terminal";
import { failOn } from "./fail-on";
import { routeLines } from "./route-lines";

export async function why(written: string, path: string, flags: { readonly json?: boolean }): Promise<void> {
  const name = findCapability(written)?.name;
  if (!name) throw new CommandError(messageOf(notACapability(written)));
  const paths = toPaths([path]);
  const { project } = openProject(paths);
  const files = filesAt(project, paths);
  const found = whyWithin(project, files, name);
  const routes = found.flatMap((each) => each.routes);
  const errors = hidingErrors(project, files);
  if (flags.json) {
    const complete = errors.length === 0 && found.every(({ isComplete }) => isComplete);
    printJson({ capability: name, complete, routes: routesJson(project, routes, displayPath) });
  } else {
    const summary = `${routes.length > 0 ? counted(routes.length, "route") : "No route"} to \`${name}\` in \`${path}\`.`;
    printLines([...found.flatMap((each) => routeLines(project, each)), printable(summary)]);
  }
  await failOn(project, errors, "routes may be missing");
}
