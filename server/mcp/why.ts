import { messageOf } from "../../grammar/explanation";
import { findCapability } from "../capabilities/capabilities";
import { DISK, defaultRoot, toFileId } from "../host/disk";
import type { FileId } from "../language/location";
import { whyWithin } from "../project/analysis/why-within";
import { createProject } from "../project/create-project";
import { isInside, relativePath } from "../project/paths";
import type { Project } from "../project/project";
import { closedFolderMessage } from "../project/wording";
import { notACapability } from "../rules/capabilities/wording";
import { locationJson } from "../rules/diagnostics-json";
import { hidingErrors } from "../rules/hiding-errors";
import { routesJson } from "../rules/routes-json";
import { type Answer, failure } from "./answer";
import { GIVEN_SOURCE, givenProject } from "./given-project";

interface WhyInput {
  readonly capability: string;
  readonly source?: string | null | undefined;
  readonly path?: string | null | undefined;
}

export function why({ capability, source, path }: WhyInput): Answer {
  if (typeof source === "string") {
    if (typeof path === "string") return failure("invalid_path", "Give either `source` or `path`, not both.");
    return answer(givenProject(new Map([[GIVEN_SOURCE, source]])), [GIVEN_SOURCE], capability, () => "<source>");
  }
  const home = DISK.realPath(toFileId("."));
  const target = DISK.realPath(toFileId(path ?? "."));
  const kind = isInside(target, home) ? DISK.kindOf(target) : undefined;
  if (!kind) return failure("invalid_path", `\`${path}\` is no file or folder inside the server's working folder.`);
  const project = createProject(DISK, { folders: [defaultRoot(target)] });
  // Errors quote the text, so any other file, such as a `.env`, is not read as source.
  if (kind === "file" && !project.roleOf(target)) {
    return failure("invalid_path", `\`${path}\` is neither an .ax file nor one of Boruna's JSON files.`);
  }
  const [closed] = kind === "folder" ? project.closedFoldersIn(target) : [];
  if (closed) return failure("invalid_path", closedFolderMessage(relativePath(home, closed.folder), closed.reason));
  const files = kind === "file" ? [target] : project.filesIn(target);
  return answer(project, files, capability, (file) => relativePath(home, file));
}

function answer(
  project: Project,
  files: readonly FileId[],
  written: string,
  nameFile: (file: FileId) => string,
): Answer {
  const name = findCapability(written)?.name;
  if (!name) return failure("unknown_capability", messageOf(notACapability(written)));
  const found = whyWithin(project, files, name);
  const errors = hidingErrors(project, files);
  return {
    success: true,
    capability: name,
    complete: errors.length === 0 && found.every(({ isComplete }) => isComplete),
    routes: found.flatMap(({ routes }) => routesJson(project, routes, nameFile)),
    errors: errors.map(({ message, location }) => ({ message, location: locationJson(project, location, nameFile) })),
  };
}
