import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** This package has no licence file of its own, and shares that of its repository. */
const LICENSED_WITH = { "@ai-sdk/provider-utils": "node_modules/@ai-sdk/provider" };

/** The licence texts of the packages that these bundled files belong to. esbuild spells paths with `/` everywhere. */
export function licensesOf(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const packagesByText = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const text = licenseTextIn(LICENSED_WITH[name] ?? folder) || readmeLicenseIn(folder);
    if (text === "") throw new Error(`${name} is bundled, but has no licence file to ship with it.`);
    packagesByText.set(text, `${packagesByText.get(text) ?? ""}${name} ${version} (${license})\n`);
  }
  const notices = [...packagesByText].map(([text, packages]) => `${packages}\n${text}\n`);
  return ["boruna-ax bundles the packages below.\n", ...notices].join(`\n${"=".repeat(80)}\n`);
}

function licenseTextIn(folder) {
  return readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice|third-?party)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim())
    .join("\n\n");
}

function readmeLicenseIn(folder) {
  const readme = readdirSync(folder).find((file) => /^readme/i.test(file));
  return (readme && /^#+ licen[cs]e\s+([\s\S]*)/im.exec(readFileSync(join(folder, readme), "utf8"))?.[1].trim()) ?? "";
}
