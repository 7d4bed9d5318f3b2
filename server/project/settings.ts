import { BUILT_IN_POLICIES } from "../capabilities/policy";
import type { FileId } from "../language/location";
import { closestName } from "../language/suggest";
import type { Context, Models } from "./context";
import { SETTINGS_FILE } from "./file-names";
import type { FileProblem, JsonDocument, JsonName } from "./json/document";
import { booleanOf, namesOf, optionalName, propertiesOf, stringOf, stringsOf, valueAt } from "./json/nodes";
import { arrayOf, BOOLEAN, type Format, NON_EMPTY_TEXT, recordOf } from "./json/shape";
import { childOf, folderOf, isInside, resolvePath } from "./paths";
import { RULE_NAMES, type RuleName } from "./rule-names";

/** From the lowest. */
export const RULE_LEVELS = ["off", "hint", "info", "warning", "error"] as const;

const GLOB = /^(?!!|[./]*$).{1,1000}$/;

export type RuleLevel = (typeof RULE_LEVELS)[number];

/** The nearest `boruna.json`. What is wrong in it counts as not set, and `invalid-settings` reports it. */
export interface Settings {
  /** Undefined if there is none. */
  readonly file: FileId | undefined;
  /** `choice` is a built-in name or a FileId. */
  readonly policy: (JsonName & { readonly choice: string }) | undefined;
  /** The file is too broken to tell which policy it names, if any. */
  readonly isPolicyUnclear: boolean;
  readonly rules: ReadonlyMap<RuleName, RuleLevel>;
  /** The setting, or the project's option. */
  readonly portable: boolean;
  readonly libs: readonly (JsonName & { readonly folder: FileId })[];
  /** Globs, from the file's folder. */
  readonly exclude: readonly string[];
}

const NO_SETTINGS: Settings = {
  file: undefined,
  policy: undefined,
  isPolicyUnclear: false,
  rules: new Map(),
  portable: false,
  libs: [],
  exclude: [],
};

export function readSettings(json: JsonDocument): Settings {
  const { file, root } = json;
  const resolve = (written: string): FileId => resolvePath(folderOf(file), written);
  const policy = optionalName(json, valueAt(root, "policy"));
  const rules = new Map<RuleName, RuleLevel>();
  for (const { key, value } of propertiesOf(valueAt(root, "rules"))) {
    const rule = RULE_NAMES.find((name) => name === key.value);
    const level = RULE_LEVELS.find((name) => name === stringOf(value));
    if (rule && level) rules.set(rule, level);
  }
  return {
    file,
    policy: policy?.text
      ? { ...policy, choice: BUILT_IN_POLICIES.has(policy.text) ? policy.text : resolve(policy.text) }
      : undefined,
    isPolicyUnclear: root?.type !== "object" || json.problems.some(mayConcernPolicy),
    rules,
    portable: booleanOf(valueAt(root, "portable")) ?? false,
    libs: namesOf(json, valueAt(root, "libs")).flatMap((name) =>
      name.text ? { ...name, folder: resolve(name.text) } : [],
    ),
    exclude: stringsOf(valueAt(root, "exclude")).filter((glob) => GLOB.test(glob)),
  };
}

function mayConcernPolicy({ path }: FileProblem): boolean {
  const key = String(path?.[0]);
  return key === "policy" || closestName("policy", [key]) !== undefined;
}

export const SETTINGS_FORMAT: Format = {
  title: "settings file",
  // A misspelt `policy` would leave another policy in force.
  isStrict: true,
  shape: recordOf({
    policy: {
      shape: { ...NON_EMPTY_TEXT, meaning: "policy" },
      doc: "The policy in force: `allow-all`, `deny-all`, `default`, or the path of a policy file. It beats any `policy.json`.",
    },
    rules: {
      shape: {
        type: "map",
        keys: { type: "string", meaning: "rule-name", values: RULE_NAMES },
        values: { type: "string", values: RULE_LEVELS },
      },
      doc: "The severity of each rule. Errors of syntax, names, types and invalid files cannot be lowered.",
    },
    portable: {
      shape: BOOLEAN,
      doc: "Makes an error of whatever Boruna's reference implementation would reject or run to another result.",
    },
    libs: {
      shape: arrayOf({ ...NON_EMPTY_TEXT, meaning: "folder-path" }),
      doc: "Further folders that hold packages, searched after each `libs/` above the importing file.",
    },
    exclude: {
      shape: arrayOf({
        type: "string",
        pattern: { test: GLOB, expected: "a glob such as `drafts/**`, with no `!` in front" },
      }),
      doc: "Globs, from this file's folder, of files and folders that searches skip.",
    },
  }),
};

export interface Roots {
  /** The nearest folder with a `boruna.json`, else the innermost of the project's folders that holds this one. */
  rootAbove(folder: FileId): FileId | undefined;
  settingsIn(folder: FileId): Settings;
}

export function createRoots({ memo, files, options }: Context, models: Models): Roots {
  const settingsFileAbove = memo.memoize((folder: FileId): FileId | undefined => {
    const file = childOf(folder, SETTINGS_FILE);
    if (files.kindOf(file) === "file") return file;
    return folderOf(folder) === folder ? undefined : settingsFileAbove(folderOf(folder));
  });

  const settingsOf = memo.memoize((file: FileId | undefined): Settings => {
    const written = file
      ? (models.settings(file)?.settings ?? { ...NO_SETTINGS, file, isPolicyUnclear: true })
      : NO_SETTINGS;
    return options.portable() ? { ...written, portable: true } : written;
  });

  return {
    rootAbove(folder) {
      const file = settingsFileAbove(folder);
      if (file) return folderOf(file);
      const around = options.folders().filter((each) => isInside(folder, each));
      return around.sort((left, right) => right.length - left.length)[0];
    },
    settingsIn: (folder) => settingsOf(settingsFileAbove(folder)),
  };
}
