import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, patternOf } from "../support/command";

const PAGE = readFileSync("docs/tutorial.md", "utf8").replaceAll("\r", "");

/** Each block of the page, with the name of a file if one stands above it. */
const blocks = [...PAGE.matchAll(/(?:^`([^`\n]+)`\n\n)?^```(\w+)\n(.*?)^```/gms)];

test("the tutorial can be followed from an empty folder, and every command prints what the page shows", () => {
  const folder = folderWith();
  const scratch = folderWith();
  const statuses = [];
  let run = "RUN";
  const programs = {
    boruna(words) {
      // One file takes both streams, so that they are in the order that a terminal shows.
      const terminal = openSync(join(scratch.path, "terminal"), "w");
      statuses.push(folder.boruna(words, { stdio: ["ignore", terminal, terminal] }).status);
      closeSync(terminal);
      const output = scratch.read("terminal");
      run = /, id (\w+)/.exec(output)?.[1] ?? run;
      return output;
    },
    cat: ([file]) => folder.read(file),
    mkdir(names) {
      for (const name of names) mkdirSync(join(folder.path, name));
      return "";
    },
  };

  for (const [, file, language, text] of blocks) {
    if (file) folder.write(file, text);
    const commands = file ? [] : language === "sh" ? [text] : text.split(/^\$ /m).slice(1);
    for (const commandAndOutput of commands) {
      const [command, ...shown] = commandAndOutput.trimEnd().split("\n");
      const [program, ...words] = command.replace("RUN", run).split(" ");
      const output = programs[program](words).trimEnd();
      expect(output, command).toMatch(patternOf(shown.join("\n").replace("RUN", run)));
    }
  }
  expect(statuses).toEqual([1, 0, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 0, 0]);
}, 120_000);
