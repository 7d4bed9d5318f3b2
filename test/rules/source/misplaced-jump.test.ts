import { test } from "vitest";
import { checkFindings } from "./support";

test("a jump needs a loop, and only if statements between it and the loop", () => {
  checkFindings(`
    fn a() { if true { break } for n in [1] { } continue }
    //                 ^^^^^ misplaced-jump
    //                                          ^^^^^^^^ misplaced-jump
    fn b() { for n in [1] { match n { _ => { break } } } }
    //                                       ^^^^^ misplaced-jump
    fn c() { for n in [1] { { continue } } }
    //                        ^^^^^^^^ misplaced-jump
    fn d() { for n in [1] { let v = if n > 0 { 1 } else { break } } }
    //                                                    ^^^^^ misplaced-jump
    fn e() { for n in [1] { while { break } { } } }
    //                              ^^^^^ misplaced-jump
    fn f() requires { return } { }
    //                ^^^^^^ misplaced-jump
  `);
});

test("a loop inside a value has its own jumps", () => {
  checkFindings(`
    fn a() { for n in [1] { if n > 0 { if n > 1 { break } else { continue } } } }
    fn b() { for n in [1] { let v = match n { _ => { while true { break } 1 } } continue } }
  `);
});
