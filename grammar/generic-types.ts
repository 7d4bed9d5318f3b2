/** The types that take arguments in `<>`, each with an example of them. */
export const GENERIC_TYPES: ReadonlyMap<string, readonly string[]> = new Map([
  ["List", ["Int"]],
  ["Option", ["Int"]],
  ["Result", ["Int", "String"]],
  ["Map", ["String", "Int"]],
]);
