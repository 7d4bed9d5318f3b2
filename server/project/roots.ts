import type { FileId } from "../language/location";
import type { Context } from "./context";
import { SETTINGS_FILE } from "./file-names";
import type { Models } from "./models";
import { childOf, folderOf, isInside } from "./paths";
import { NO_SETTINGS, type Settings } from "./settings";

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
