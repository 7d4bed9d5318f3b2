/** A policy file's JSON that allows just these capabilities. */
export const allowing = (names, more = {}) => ({
  rules: Object.fromEntries(names.map((name) => [name, { allow: true, budget: 0 }])),
  ...more,
});

/** A workflow's JSON from step ids and their lists. Each step's source is named after it. */
export const stepsListing = (lists) => ({
  steps: Object.entries(lists).map(([id, capabilities]) => ({ id, source: `${id}.ax`, capabilities })),
});

/** A manifest's JSON at version 1.0.0, as its dependencies are. */
export const manifest = (name, required = [], dependencies = []) => ({
  name,
  version: "1.0.0",
  required_capabilities: required,
  dependencies: Object.fromEntries(dependencies.map((each) => [each, "1.0.0"])),
});
