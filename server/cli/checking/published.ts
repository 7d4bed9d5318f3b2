import type { FileId } from "../../language/location";

/** A package in a registry is someone's release, covered by its integrity hash, so no command rewrites it. */
export function isPublished(file: FileId): boolean {
  return file.includes("/packages/registry/");
}
