import type { Rule } from "../rule";
import { invalidDemo } from "./invalid-demo";
import { invalidManifest } from "./invalid-manifest";
import { invalidPolicy } from "./invalid-policy";
import { invalidSettings } from "./invalid-settings";
import { invalidWorkflow } from "./invalid-workflow";
import { unresolvedDependency } from "./unresolved-dependency";

export const FILE_RULES: readonly Rule[] = [
  invalidWorkflow,
  invalidPolicy,
  invalidManifest,
  invalidSettings,
  invalidDemo,
  unresolvedDependency,
];
