import type { CapabilitySet } from "../../capabilities/capability-set";
import type { FileId, Location } from "../../language/location";
import type { CapabilityEntry, FileProblem, JsonDocument, JsonName } from "../json/document";

/** A `package.ax.json`, read from that one file. `Project` answers what takes other files, such as `dependenciesOf`. */
export interface Manifest {
  readonly file: FileId;
  readonly folder: FileId;
  readonly json: JsonDocument;
  /** As written, else the folder's name. */
  readonly name: string;
  /** The `name` key's value, else the start of the file. */
  readonly nameLocation: Location;
  readonly version: string | undefined;
  readonly description: string | undefined;
  /** `required_capabilities`, else `capabilities_required`. */
  readonly capabilitiesKey: JsonName | undefined;
  /** The entries under both keys. */
  readonly capabilities: readonly CapabilityEntry[];
  readonly listed: CapabilitySet;
  /** False if the file or its list is malformed or has an unknown name, so that the user may have meant more. */
  readonly isListClear: boolean;
  readonly dependencies: readonly Dependency[];
  /** Undefined without the key: `core` is then exposed, if there is one. */
  readonly exposedModules: readonly (JsonName & { readonly file: FileId })[] | undefined;
  readonly problems: readonly FileProblem[];
}

export interface Dependency {
  readonly name: JsonName;
  readonly version: JsonName;
}

export type ResolvedDependency = Dependency &
  (
    | { readonly manifest: Manifest; readonly reason?: undefined }
    /** `reason` completes "`NAME` VERSION ...", as in "was not found". */
    | { readonly manifest: undefined; readonly reason: string; readonly others: readonly Manifest[] }
  );

/** A `policy.ax.json`: what the package beside it, with all its dependencies, may need. */
export interface PackagePolicy {
  readonly file: FileId;
  readonly json: JsonDocument;
  /** Undefined if the file has errors, which is no verdict. */
  readonly allowed: CapabilitySet | undefined;
  /** Undefined if it has neither list, and so allows everything. */
  readonly list:
    | { readonly kind: "allowed" | "denied"; readonly key: Location; readonly entries: readonly CapabilityEntry[] }
    | undefined;
  readonly problems: readonly FileProblem[];
}

/** `-` and `.` are alike in package names. */
export function packageKey(name: string): string {
  return name.replaceAll("-", ".");
}
