import { expect, test } from "vitest";
import { ALLOW_ALL, DEFAULT_FS_LIMITS, DEFAULT_NET_POLICY } from "../../server/capabilities/policy";
import { changesIn } from "../../server/capabilities/sql";
import { methodOf } from "../../server/capabilities/target";
import { judgeTarget } from "../../server/capabilities/verdict";

/** A text that ends in `…` is only the start of one. */
const known = (text) => ({ text: text.replace(/…$/, ""), isWhole: !text.endsWith("…") });

test.each([
  ["out/a.txt", ["out"], "allowed"],
  ["./out//b/./a.txt", ["data", "out/"], "allowed"],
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

test.each([
  ["out/b/../a.txt", "denied"],
  ["out\\..", "denied"],
  ["/srv/../…", "denied"],
  ["../.././a.txt", "allowed"],
  ["C:/../a..b/..c", "allowed"],
  ["out/..…", "allowed"],
])("whatever the policy, the path %s is %s", (path, kind) => {
  expect(judgeTarget(ALLOW_ALL, "path", known(path)).kind).toBe(kind);
});

test.each([
  ["box/small", "allowed"],
  ["local/any", "allowed"],
  ["local/…", "allowed"],
  ["box/…", "unknown"],
  ["…", "unknown"],
  ["box/smaller", "denied"],
  ["Local/any", "denied"],
  ["cloud/…", "denied"],
  ["", "denied"],
])("the model `%s` is %s", (model, kind) => {
  expect(judgeTarget({ ...ALLOW_ALL, allowedModels: ["box/small", "local/*"] }, "model", known(model)).kind).toBe(kind);
});

test.each([
  ["/* all */ SELECT 'delete; it' FROM t;", "allowed"],
  ["(select 1) union (select 2)", "allowed"],
  ["with a as (select replace(n, 1, 2) from t) select * from a", "allowed"],
  ["begin immediate", "allowed"],
  ["pragma table_info(t)", "allowed"],
  ["pragma user_version", "allowed"],
  ["select * from …", "allowed"],
  ["…", "unknown"],
  ["sel…", "unknown"],
  ["with a as (…", "unknown"],
  ["delete …", "denied"],
  ["pragma user_version = 2", "denied"],
  ["with a as (select 1) delete from t", "denied"],
  ["select n into copy from t", "denied"],
  ["select 1; drop table t", "denied"],
  ["settle", "denied"],
])("in a read-only database, `%s` is %s", (sql, kind) => {
  expect(judgeTarget({ ...ALLOW_ALL, isDatabaseReadOnly: true }, "sql", known(sql)).kind).toBe(kind);
});

test.each([
  ['INSERT OR REPLACE INTO main."Log"(n) values (1)', ["insert or replace into main.log"]],
  ["insert into t values ('delete from u ') on conflict do update set n = 1", ["insert into t", "update t"]],
  ["with a as (delete from t returning n) update u set n = 1", ["delete from t", "update u"]],
  ["drop table if exists t", ["drop table t"]],
  ["delete from t where …", ["delete from t"]],
  ["delete from t…", []],
  ["vacuum", ["vacuum"]],
])("`%s` makes the changes %j", (sql, changes) => {
  expect(changesIn(known(sql).text, known(sql).isWhole)).toEqual(changes);
});
