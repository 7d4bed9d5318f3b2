// A bundle copies all exports of a CommonJS library for each file that imports it, which would delay every start.
export * from "vscode-languageserver/node";
