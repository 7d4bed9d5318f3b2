import type { Rule } from "../rule";
import { duplicateDeclaration } from "./duplicate-declaration";
import { immutableAssignment } from "./immutable-assignment";
import { misleadingText } from "./misleading-text";
import { misplacedJump } from "./misplaced-jump";
import { nonExhaustiveMatch } from "./non-exhaustive-match";
import { shadowedByBuiltin } from "./shadowed-by-builtin";
import { limitExceeded, syntax } from "./syntax";
import { typeMismatch } from "./type-mismatch";
import { unknownField } from "./unknown-field";
import { unknownName } from "./unknown-name";
import { unreachableArm } from "./unreachable-arm";
import { unresolvedImport } from "./unresolved-import";

export const SOURCE_RULES: readonly Rule[] = [
  syntax,
  limitExceeded,
  unknownName,
  unknownField,
  duplicateDeclaration,
  unresolvedImport,
  typeMismatch,
  immutableAssignment,
  misplacedJump,
  nonExhaustiveMatch,
  unreachableArm,
  shadowedByBuiltin,
  misleadingText,
];
