import type { FileId } from "../language/location";
import { DEMO_FORMAT, readDemo } from "./demo";
import type { FileSystem } from "./file-system";
import type { JsonDocument } from "./json/document";
import { readDocument } from "./json/read-document";
import type { Format } from "./json/shape";
import type { Memo } from "./memo";
import { MANIFEST_FORMAT, PACKAGE_POLICY_FORMAT, readManifest, readPackagePolicy } from "./packages/manifest";
import { POLICY_FORMAT } from "./policies/policy-format";
import { readPolicy } from "./policies/read-policy";
import { readScenario, SCENARIO_FORMAT } from "./scenario";
import { readSettings, SETTINGS_FORMAT } from "./settings";
import { CALIBRATION_FORMAT, readCalibration } from "./workflows/calibration";
import { readWorkflow } from "./workflows/read-workflow";
import { WORKFLOW_FORMAT } from "./workflows/workflow-format";

/** What the parts of a project share. The memo notes every read of a file or an option made through it. */
export interface Context {
  readonly memo: Memo;
  readonly files: FileSystem;
  readonly options: {
    folders(): readonly FileId[];
    named(): readonly FileId[];
    policy(): string | undefined;
    portable(): boolean;
  };
}

export type Models = ReturnType<typeof createModels>;

/** For each role of a JSON file, the query that reads a file in that role. Each rests on that one file alone. */
export function createModels({ memo, files }: Context) {
  const reader = <Model>(format: Format, read: (json: JsonDocument) => Model) =>
    memo.memoize((file: FileId): Model | undefined => {
      const content = files.read(file);
      return content.kind === "text" ? read(readDocument({ file, text: content.text }, format)) : undefined;
    });
  return {
    workflow: reader(WORKFLOW_FORMAT, readWorkflow),
    policy: reader(POLICY_FORMAT, readPolicy),
    manifest: reader(MANIFEST_FORMAT, readManifest),
    "package-policy": reader(PACKAGE_POLICY_FORMAT, readPackagePolicy),
    settings: reader(SETTINGS_FORMAT, (json) => ({ json, problems: json.problems, settings: readSettings(json) })),
    demo: reader(DEMO_FORMAT, readDemo),
    scenario: reader(SCENARIO_FORMAT, readScenario),
    calibration: reader(CALIBRATION_FORMAT, readCalibration),
  };
}
