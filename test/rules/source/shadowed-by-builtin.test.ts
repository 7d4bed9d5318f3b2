import { test } from "vitest";
import { checkSource } from "./support";

test("only a function that a builtin beats is reported", () => {
  checkSource(`
    fn parse_int(text: String) -> Int { 0 }
    // ^^^^^^^^^ warning shadowed-by-builtin
    fn list_len() -> Int { 0 }
    fn time_now() -> Int { 0 }
  `);
});
