import type { FileId } from "../language/location";
import type { FileSystem } from "./file-system";
import { isInside } from "./paths";

export const WORKFLOW_FILE = "workflow.json";
export const POLICY_FILE = "policy.json";
export const MANIFEST_FILE = "package.ax.json";
export const PACKAGE_POLICY_FILE = "policy.ax.json";
export const SETTINGS_FILE = "boruna.json";
export const DEMO_FILE = "demo.json";
export const IGNORE_FILE = ".gitignore";
export const SOURCE_EXTENSION = ".ax";
export const SCENARIO_ENDING = ".test.json";

export const JSON_FILES: readonly string[] = [
  WORKFLOW_FILE,
  POLICY_FILE,
  MANIFEST_FILE,
  PACKAGE_POLICY_FILE,
  SETTINGS_FILE,
  DEMO_FILE,
];

export const TESTS_FOLDER = "tests";
export const LIBS_FOLDER = "libs";
export const REGISTRY_FOLDER = "packages/registry";

/** A package in a registry is someone's release, covered by its integrity hash, so no command rewrites it. */
export function isPublished(file: FileId): boolean {
  return file.includes(`/${REGISTRY_FOLDER}/`);
}

/** A search follows links, which may lead to a published package, or out of the paths that the user asked to change. */
export function isRewritable(files: FileSystem, file: FileId, paths: readonly FileId[]): boolean {
  const real = files.realPath(file);
  return !isPublished(file) && !isPublished(real) && paths.some((path) => isInside(real, files.realPath(path)));
}
