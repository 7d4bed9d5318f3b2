import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../../support/findings";

test("each use is reported once, whatever it lacks, and callers are not until the function declares", () => {
  const { found, textAt } = checkFindings(`
fn jitter() -> Int !{time.now, random} { time_now() + random_int(0, 9) }
fn twice() -> Int { jitter() + jitter() }
//                  ^^^^^^ error undeclared-capability
//                             ^^^^^^ error undeclared-capability
fn main() -> Int { twice() }
`);
  expect(found[0].message).toBe(
    "`twice` needs `time.now` and `random` but does not declare them. It calls `jitter`, and a caller declares what its callees declare. Add them to the `!{...}` of `twice`.",
  );
  expect(found[0].related.map(({ location }) => textAt(location))).toEqual(["twice", "time_now"]);
});

test("keywords, contracts, values and spawned functions count", () => {
  checkFindings(`
fn stamp() -> Int !{time} { time_now() }
fn shown() -> Int { emit 1 }
//                  ^^^^ error undeclared-capability
fn guarded() -> Int requires stamp() > 0 { 1 }
//                           ^^^^^ error undeclared-capability
fn named() -> Fn() -> Int { stamp }
//                          ^^^^^ error undeclared-capability
fn started() -> ActorId !{actor.spawn} { spawn stamp }
//                                             ^^^^^ error undeclared-capability
`);
});

test("passing a function to one that does not declare it is a warning, which a fix can settle", () => {
  const { fix, problems } = checkFindings(`
fn stamp() -> Int !{time.now} { time_now() }
fn apply(f: Fn() -> Int) -> Int { f() }
fn main() -> Int !{time.now} { apply(stamp) }
//                                   ^^^^^ warning undeclared-capability
`);
  expect(fix("undeclared-capability").kind).toBe("choice");
  expect(problems()).toEqual([]);
});

test("a misspelt or half-typed annotation is the one finding", () => {
  checkFindings(`
fn page() -> String !{net.fech} { net_fetch("https://example.com") }
//                    ^^^^^^^^ error unknown-capability
fn notes() -> String !{fs} { fs_read("a") }
//                     ^^ error unknown-capability
`);
  expect(checkedFixture({ "a.ax": "fn stamp() -> Int !{time. { time_now() }" }).problems()).toEqual(["syntax"]);
});

test("one fix repairs the chain through diamonds and recursion, and keeps the file's form", () => {
  const lines = (...each) => each.join("\r\n");
  const { fix, read, problems } = checkedFixture({
    "a.ax": lines(
      "fn stamp() -> Int { time_now() }",
      "fn left(n: Int) -> Int !{random} requires n > 0 { stamp() + random_int(1, n) }",
      "fn right(n: Int) -> Int !{} { if n == 0 { stamp() } else { right(n - 1) } }",
      "fn top(n: Int) -> Int !{random} { left(n) + right(n) }",
      "fn other() -> Int { 1 }",
    ),
  });
  expect(fix("undeclared-capability").title).toBe("Declare `time.now` in `stamp` and 3 more functions");
  expect(read("a.ax")).toBe(
    lines(
      "fn stamp() -> Int !{time.now} { time_now() }",
      "fn left(n: Int) -> Int !{random, time.now} requires n > 0 { stamp() + random_int(1, n) }",
      "fn right(n: Int) -> Int !{time.now} { if n == 0 { stamp() } else { right(n - 1) } }",
      "fn top(n: Int) -> Int !{random, time.now} { left(n) + right(n) }",
      "fn other() -> Int { 1 }",
    ),
  );
  expect(problems()).toEqual([]);
});

test("the fix stops at another package", () => {
  const user = 'import "clock"\nfn main() -> Int { stamp() }';
  const { fix, read } = checkedFixture({
    "libs/clock/src/core.ax": "fn stamp() -> Int { time_now() }",
    "main.ax": user,
  });
  fix("undeclared-capability");
  expect(read("main.ax")).toBe(user);
});

test.each([
  [false, "!{actor.spawn}"],
  [true, "!{actor_spawn}"],
])("with portable %s the fix writes %s", (portable, annotation) => {
  const { fix, read } = checkedFixture(
    { "a.ax": "fn idle() -> Int { 0 }\nfn go() -> ActorId { spawn idle }" },
    { portable },
  );
  fix("undeclared-capability");
  expect(read("a.ax")).toContain(annotation);
});

test("a function is followed to the argument that hands it to code that may not call it", () => {
  checkFindings({
    "libs/jobs/src/core.ax": `
fn apply(job: Fn() -> Int) -> Int { again(job) }
fn again(job: Fn() -> Int) -> Int { job() }
fn timed(job: Fn() -> Int) -> Int !{time.now} { apply(job) }
//                                                    ^^^ warning undeclared-capability`,
    "main.ax": `
import "jobs"
type Task { name: String, job: Fn() -> Int }
fn clock() -> Int !{time.now} { time_now() }
fn stamp(n: Int) -> Int !{time.now} { time_now() }
fn one() -> Int { 1 }
fn same(job: Fn() -> Int) -> Fn() -> Int !{time.now} { job }
fn title(task: Task) -> String { task.name }
fn start(task: Task) -> Int { task.job() }
fn worker() -> Int {
    let job: Fn() -> Int = receive
    job()
}
fn main() -> Int !{time.now, actor.spawn, actor.send} {
    let mut job = clock
    let task = Task { name: "a", job: job }
    let _ = apply(same(job)) + timed(job) + apply(same(one))
    //            ^^^^^^^^^ warning undeclared-capability
    let _ = title(task)
    let _ = list_sort_by([1], stamp)
    //                        ^^^^^ warning undeclared-capability
    let child = spawn worker
    send child job
    //         ^^^ warning undeclared-capability
    job = one
    apply(job) + start(task)
    //                 ^^^^ warning undeclared-capability
}`,
  });
});
