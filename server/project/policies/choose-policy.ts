import { type Explanation, messageOf } from "../../../grammar/explanation";
import { BUILT_IN_POLICIES, DENY_ALL } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import type { Context, Models } from "../context";
import { POLICY_FILE, SETTINGS_FILE } from "../file-names";
import { whyUnreadable } from "../file-system";
import { keepObject } from "../memo";
import { childOf, foldersUpFrom, isAbsolutePath, isInside, relativePath, resolvePath } from "../paths";
import type { Search } from "../search/search";
import type { Roots } from "../settings";
import { sourceText } from "../source-text";
import type { ChosenPolicy, PolicyFile, PolicyInForce } from "./policy-file";

export interface Policies {
  /** Which policy holds in the folder. This does not read it. */
  choiceIn(folder: FileId): ChosenPolicy;
  policyIn(folder: FileId, choice: string | undefined): PolicyInForce;
}

export function createPolicies(
  { memo, files, options }: Context,
  models: Models,
  roots: Roots,
  search: Search,
): Policies {
  function choose(folder: FileId, option: string | undefined): ChosenPolicy {
    const root = roots.rootAbove(folder) ?? folder;
    const chosen = (choice: string, chosenBy: ChosenPolicy["chosenBy"]): ChosenPolicy => {
      if (BUILT_IN_POLICIES.has(choice)) return { name: choice, chosenBy, file: undefined };
      const file = isAbsolutePath(choice) ? (choice as FileId) : resolvePath(root, choice);
      return { name: relativePath(root, file), chosenBy, file };
    };
    if (option !== undefined) return chosen(option, "option");
    const settings = roots.settingsIn(folder);
    // Falling back to a `policy.json` could allow what the broken file means to deny.
    if (settings.isPolicyUnclear) return { name: SETTINGS_FILE, chosenBy: "settings", file: settings.file };
    if (settings.policy) return chosen(settings.policy.choice, "settings");
    const nearest = foldersUpFrom(folder)
      .filter((each) => isInside(each, root))
      .map((each) => childOf(each, POLICY_FILE))
      .find((file) => files.kindOf(file) === "file" && !search.isExcludedFor(folder, file));
    return nearest ? chosen(nearest, "nearest") : chosen("default", "nothing");
  }

  function load(folder: FileId, choice: ChosenPolicy): PolicyInForce {
    const { name, file } = choice;
    const unreadable = (explanation: Explanation): PolicyInForce => ({
      ...choice,
      kind: "unreadable",
      policy: undefined,
      source: undefined,
      ...explanation,
      reason: messageOf(explanation),
    });
    if (!file) return { ...choice, kind: "valid", policy: BUILT_IN_POLICIES.get(name) ?? DENY_ALL, source: undefined };
    if (file === roots.settingsIn(folder).file) {
      return unreadable({
        fact: `No policy can be read from \`${SETTINGS_FILE}\`.`,
        wayOut: "Repair that file, or choose a policy with --policy.",
      });
    }
    const content = files.read(file);
    if (content.kind !== "text") return unreadable({ fact: `The policy \`${name}\` ${whyUnreadable(content)}.` });
    const source = models.policy(file) as PolicyFile;
    if (source.policy) return { ...choice, kind: "valid", policy: source.policy, source };
    const [first] = source.problems;
    const { line } = sourceText(content.text).positionAt(first?.location.start ?? 0);
    const explanation = {
      fact: `The policy \`${name}\` is invalid at line ${line + 1}.`,
      cause: first && messageOf(first),
    };
    return { ...choice, kind: "invalid", policy: undefined, source, ...explanation, reason: messageOf(explanation) };
  }

  const choiceIn = memo.memoize<FileId, ChosenPolicy>((folder, previous) =>
    keepObject(previous, choose(folder, options.policy())),
  );
  const underOption = memo.memoize((option: string | undefined) =>
    memo.memoize<FileId, PolicyInForce>((folder, previous) =>
      keepObject(previous, load(folder, option === undefined ? choiceIn(folder) : choose(folder, option))),
    ),
  );
  return { choiceIn, policyIn: (folder, choice) => underOption(choice)(folder) };
}
