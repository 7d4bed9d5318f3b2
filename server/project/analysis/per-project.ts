import type { Project } from "../project";

/** Turns a query into one that each project memoizes for itself, so that callers need pass only the project. */
export function perProject<Key, Value>(
  compute: (project: Project, key: Key, previous: Value | undefined) => Value,
): (project: Project, key: Key) => Value {
  const queries = new WeakMap<Project, (key: Key) => Value>();
  return (project, key) => {
    let query = queries.get(project);
    if (!query) {
      query = project.memoize<Key, Value>((each, previous) => compute(project, each, previous));
      queries.set(project, query);
    }
    return query(key);
  };
}
