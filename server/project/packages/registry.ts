import type { FileId } from "../../language/location";

export const REGISTRY_FOLDER = "packages/registry";

/** A package in a registry is someone's release, covered by its integrity hash, so no command rewrites it. */
export function isPublished(file: FileId): boolean {
  return file.includes(`/${REGISTRY_FOLDER}/`);
}
