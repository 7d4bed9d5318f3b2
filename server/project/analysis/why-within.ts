import type { CapabilityName } from "../../capabilities/capabilities";
import { mainOf } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import type { Project } from "../project";
import { usersAmong } from "./source-users";
import { type Routes, whyFunction, whyPackage, whyStep } from "./why";

/** The routes of each step, each package and each program that is neither, among the files. Those with none are left out. */
export function whyWithin(project: Project, files: readonly FileId[], name: CapabilityName): Routes[] {
  const given = new Set(files);
  const users = usersAmong(project, files);
  const isCovered = (source: FileId): boolean =>
    !users.runsAlone(source) || given.has(project.packageOf(source)?.file as FileId);

  function routesOf(file: FileId): Routes[] {
    const role = project.roleOf(file);
    if (role === "workflow") return project.workflow(file)?.steps.map((step) => whyStep(project, step, name)) ?? [];
    const manifest = role === "manifest" ? project.manifest(file) : undefined;
    if (manifest) return [whyPackage(project, manifest, name)];
    const module = role === "source" && !isCovered(file) ? project.module(file) : undefined;
    if (!module) return [];
    const main = mainOf(module);
    const starts = main ? [main] : module.functions.map((checked) => ({ module, checked }));
    return starts.map((start) => whyFunction(project, start, name));
  }

  return files.flatMap(routesOf).filter(({ routes }) => routes.length > 0);
}
