import type { FileId } from "../language/location";
import type { Route } from "../project/analysis/why";
import type { Project } from "../project/project";
import { type LocationJson, locationJson } from "./diagnostics-json";

export type RouteJson = readonly { readonly label: string; readonly location: LocationJson }[];

export function routesJson(
  project: Project,
  routes: readonly Route[],
  nameFile: (file: FileId) => string,
): RouteJson[] {
  return routes.map((route) =>
    route.map(({ label, location }) => ({ label, location: locationJson(project, location, nameFile) })),
  );
}
