import { expect, test } from "vitest";
import { afterFix, checkSource } from "./support";

test("an import that is not found is the one finding", () => {
  checkSource(`
    import "std-nowhere"
    //      ^^^^^^^^^^^ error unresolved-import
    fn main(order: Order) -> Int { total(order, Kind::Rush) + llm_call(1) }
  `);
});

test("the fix takes the nearest package's name", () => {
  const files = {
    "libs/std-money/src/core.ax": "fn euros() {}",
    "main.ax": 'import "std-mony"\nfn main() { euros() }',
  };
  expect(afterFix(files)).toBe('import "std-money"\nfn main() { euros() }');
});
