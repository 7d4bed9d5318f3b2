import { test } from "vitest";
import { checkSource } from "./support";

test("a jump needs a loop, and only if statements between it and the loop", () => {
  checkSource(`
    fn a() { if true { break } for n in [1] { } continue }
    //                 ^^^^^ error misplaced-jump
    //                                          ^^^^^^^^ error misplaced-jump
    fn b() { for n in [1] { match n { _ => { break } } } }
    //                                       ^^^^^ error misplaced-jump
    fn c() { for n in [1] { { continue } } }
    //                        ^^^^^^^^ error misplaced-jump
    fn d() { for n in [1] { let v = if n > 0 { 1 } else { break } } }
    //                                                    ^^^^^ error misplaced-jump
    fn e() { for n in [1] { while { break } { } } }
    //                              ^^^^^ error misplaced-jump
    fn f() requires { return } { }
    //                ^^^^^^ error misplaced-jump
  `);
});

test("a loop inside a value has its own jumps", () => {
  checkSource(`
    fn a() { for n in [1] { if n > 0 { if n > 1 { break } else { continue } } } }
    fn b() { for n in [1] { let v = match n { _ => { while true { break } 1 } } continue } }
  `);
});
