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
