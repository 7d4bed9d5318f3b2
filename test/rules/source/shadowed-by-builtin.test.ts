import { test } from "vitest";
import { checkFindings } from "./support";

test("only a function that a builtin beats is reported", () => {
  checkFindings(`
    fn parse_int(text: String) -> Int { 0 }
    // ^^^^^^^^^ shadowed-by-builtin
    fn list_len() -> Int { 0 }
    fn time_now() -> Int { 0 }
  `);
});
