import { openTexts } from "../../server/engine/index";
import { nodeHost } from "../../server/host/index";

/** Opens a project of these files. A value that is no string is written as JSON. */
export function open(files, paths = ["."]) {
  const texts = Object.entries(files).map(([name, text]) => [
    name,
    typeof text === "string" ? text : JSON.stringify(text),
  ]);
  return openTexts(nodeHost(), new Map(texts), paths);
}

export async function reportOf(files, options = {}, paths = ["."]) {
  return (await (await open(files, paths).tests()).run({ seed: 1, ...options })).report;
}

/** Each test's message by its name, which is null for one that passed. */
export async function messagesOf(files, options = {}) {
  return Object.fromEntries((await reportOf(files, options)).tests.map(({ name, message }) => [name, message]));
}

export function findingsOf(files) {
  const engine = open(files);
  const loud = engine.check().findings.filter(({ severity }) => severity !== "hint");
  return loud.map(({ rule, location, fact }) => `${engine.nameOf(location.file)} ${rule}: ${fact}`);
}
