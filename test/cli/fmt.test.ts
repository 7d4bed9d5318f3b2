import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";

test("it formats in place, keeping the byte order mark and CRLF; --check only tells", () => {
  const loose = "\uFEFFfn main()->Int{1+2}\r\n";
  const folder = folderWith({ "a.ax": loose });
  expect([folder.boruna("fmt --check").status, folder.read("a.ax")]).toEqual([1, loose]);
  expect([folder.boruna("fmt").status, folder.read("a.ax")]).toEqual([
    0,
    "\uFEFFfn main() -> Int {\r\n    1 + 2\r\n}\r\n",
  ]);
  expect(folder.boruna("fmt --check").status).toBe(0);
});

test("a file that does not parse or is not UTF-8 stays as it is, and the others are formatted", () => {
  const folder = folderWith({ "a.ax": "fn main( {", "b.ax": "fn b(){}" });
  const { status, stderr } = folder.boruna("fmt");
  expect([status, folder.read("a.ax")]).toEqual([1, "fn main( {"]);
  expect(stderr).toContain("error[syntax]");
  expect(folder.read("b.ax")).not.toBe("fn b(){}");
  folder.write("a.ax", Buffer.from("fn a(){} // é", "latin1"));
  expect([folder.boruna("fmt").status, folder.read("a.ax")]).toEqual([2, "fn a(){} // \uFFFD"]);
});

test.each(["fmt", "check --fix"])("%s follows no link out of the paths given, unless the link is named", (command) => {
  const loose = "fn main()->Int{time_now()}";
  const outside = ["outside/a.ax", "elsewhere/b.ax", "app/packages/registry/c.ax"];
  const folder = folderWith(Object.fromEntries([...outside, "app/own.ax"].map((name) => [name, loose])));
  symlinkSync("../outside/a.ax", join(folder.path, "app/a.ax"));
  symlinkSync("../elsewhere", join(folder.path, "app/linked"));
  symlinkSync("app", join(folder.path, "alias"));
  const { stderr } = folder.boruna(`${command} alias`);
  expect(outside.map(folder.read)).toEqual([loose, loose, loose]);
  expect(folder.read("app/own.ax")).not.toBe(loose);
  expect(stderr.match(/^Left .*/gm)).toEqual([
    "Left alias/a.ax as it is, since it leads outside the paths given.",
    "Left alias/linked/b.ax as it is, since it leads outside the paths given.",
  ]);
  folder.boruna(`${command} app/a.ax`);
  expect(folder.read("outside/a.ax")).not.toBe(loose);
});
