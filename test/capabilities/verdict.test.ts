import { expect, test } from "vitest";
import { ALLOW_ALL, DEFAULT_FS_LIMITS, DEFAULT_NET_POLICY } from "../../server/capabilities/policy";
import { methodOf } from "../../server/capabilities/target";
import { judgeTarget } from "../../server/capabilities/verdict";

/** A text that ends in `…` is only the start of one. */
const known = (text) => ({ text: text.replace(/…$/, ""), isWhole: !text.endsWith("…") });

test.each([
  ["out/a.txt", ["out"], "allowed"],
  ["./out//b/../a.txt", ["data", "out/"], "allowed"],
  ["out\\a.txt", ["out"], "allowed"],
  ["out", ["out"], "allowed"],
  ["outer/a.txt", ["out"], "denied"],
  ["out/../a.txt", ["out"], "denied"],
  ["../elsewhere/a.txt", ["out"], "denied"],
  ["../a.txt", ["."], "denied"],
  ["../here/out/a.txt", ["out"], "unknown"],
  ["a.txt", [".."], "allowed"],
  ["/etc/hosts", ["out"], "denied"],
  ["/etc/hosts", ["/srv"], "denied"],
  ["/srv/out/a.txt", ["out"], "unknown"],
  ["out/a.txt", ["/srv"], "unknown"],
  ["out/…", ["out"], "allowed"],
  ["out/…", ["out/reports"], "unknown"],
  ["out…", ["out"], "unknown"],
  ["./…", ["."], "unknown"],
  ["logs/day-…", ["out"], "denied"],
])("the path %s under the roots %j is %s", (path, allowedRoots, kind) => {
  const policy = { ...ALLOW_ALL, fs: { ...DEFAULT_FS_LIMITS, allowedRoots } };
  expect(judgeTarget(policy, "path", known(path)).kind).toBe(kind);
});

test("the working folder decides between absolute and relative paths", () => {
  const policy = { ...ALLOW_ALL, fs: { ...DEFAULT_FS_LIMITS, allowedRoots: ["."], workingFolder: "/srv/app" } };
  const kinds = ["/srv/app/a", "../app/a", "/etc/hosts"].map((path) => judgeTarget(policy, "path", known(path)).kind);
  expect(kinds).toEqual(["allowed", "allowed", "denied"]);
});

test.each([
  ["https://a.test/…", "allowed"],
  ["https://b.test?…", "denied"],
  ["https://a.test…", "unknown"],
])("the URL %s is %s", (url, kind) => {
  const policy = { ...ALLOW_ALL, net: { ...DEFAULT_NET_POLICY, allowedDomains: ["a.test"] } };
  expect(judgeTarget(policy, "url", known(url)).kind).toBe(kind);
  expect(judgeTarget(policy, "url", undefined).kind).toBe("denied");
});

test("a request's method is implied, given or not shown", () => {
  const calls = [["u"], ["u", "post", ""], ["u", "PUT", "", {}], ["u", "POST"]];
  expect(calls.map(methodOf)).toEqual(["GET", "POST", "PUT", undefined]);
});
