import { expect, test } from "vitest";
import { checked, expectOne } from "./support";

const needs = (...names) =>
  Object.fromEntries(names.map((name) => [name.split("@")[0], name.split("@")[1] ?? "1.0.0"]));
const shop = (...names) => ({ "package.ax.json": { name: "shop", dependencies: needs(...names) } });
const lib = (name, ...names) => ({
  [`libs/${name}/package.ax.json`]: { name, version: "1.0.0", dependencies: needs(...names) },
});
const published = (name, version) => ({ [`packages/registry/${name}/${version}/package.ax.json`]: { name, version } });
const MONEY = { ...published("money", "1.0.0"), ...published("money", "2.0.0") };

test("dependencies are found in libs, the registry and the project's other manifests", () => {
  const elsewhere = { "apps/x/package.ax.json": { name: "__proto__" } };
  expect(
    checked({ ...shop("std-a", "money@2.0.0", "__proto__"), ...lib("std.a"), ...MONEY, ...elsewhere }).shown(),
  ).toEqual([]);
});

test("a missing package or version is an error with a way out", () => {
  expectOne(
    checked({ ...shop("mialer"), ...lib("mailer") }),
    "package.ax.json error mialer",
    "was not found",
    "Change to `mailer`",
  );
  expectOne(checked(shop("mailer")), "package.ax.json error mailer", "was not found", "Remove `mailer`");
  expectOne(
    checked({ ...shop("money@3.0.0"), ...MONEY }),
    "package.ax.json error money",
    "1.0.0, 2.0.0",
    "Use version 2.0.0",
  );
});

test("a broken manifest does not pass for one without capabilities", () => {
  expect(checked({ ...shop("a"), "libs/a/package.ax.json": "{" }).shown()).toEqual([
    "libs/a/package.ax.json error {",
    "package.ax.json error a",
  ]);
});

test("a fault at the bottom of a diamond is told once in each manifest above it", () => {
  const files = checked({
    ...shop("sound", "left", "right"),
    ...lib("sound"),
    ...lib("left", "base"),
    ...lib("right", "base"),
    ...lib("base", "gone"),
  });
  expect(files.shown()).toEqual([
    "libs/base/package.ax.json error gone",
    "libs/left/package.ax.json error base",
    "libs/right/package.ax.json error base",
    "package.ax.json error left",
  ]);
  expect(files.findings()[3].message).toContain("`left` depends, through `base`, on `gone` 1.0.0, which was not found");
});

test("two versions are an error only where both are needed", () => {
  const libs = { ...lib("old", "money"), ...lib("new", "money@2.0.0"), ...MONEY };
  expectOne(
    checked({ ...shop("old", "new"), ...libs }),
    "package.ax.json error new",
    "1.0.0 by `old` and 2.0.0 by `new`",
  );
  expectOne(
    checked({ ...shop("money@2.0.0", "old"), ...libs }),
    "package.ax.json error money",
    "2.0.0 by `shop` and 1.0.0 by `old`",
  );
  expect(checked({ ...shop("both"), ...lib("both", "old", "new"), ...libs }).shown()).toEqual([
    "libs/both/package.ax.json error new",
    "package.ax.json error both",
  ]);
});

test("a cycle is told once in each manifest in it or above it", () => {
  const files = checked({ ...shop("hen", "egg"), ...lib("hen", "egg"), ...lib("egg", "hen"), ...lib("self", "self") });
  expect(files.shown()).toEqual([
    "libs/egg/package.ax.json error hen",
    "libs/hen/package.ax.json error egg",
    "libs/self/package.ax.json error self",
    "package.ax.json error hen",
  ]);
  expect(files.findings()[3].message).toContain("`egg` -> `hen` -> `egg`");
});

test("1,000 packages in diamonds are clean, until the last is deleted", () => {
  const below = (index) => [index + 1, index + 2].filter((next) => next < 1000).map((next) => `p${next}`);
  const files = checked(
    Object.assign({}, ...Array.from({ length: 1000 }, (_, index) => lib(`p${index}`, ...below(index)))),
  );
  expect(files.shown()).toEqual([]);
  files.remove("libs/p999");
  expect(files.shown()).toHaveLength(999);
});
