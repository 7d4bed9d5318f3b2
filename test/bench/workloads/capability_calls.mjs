import { call } from "../twin-gateway.mjs";

const read = (name) => call("step.input", [name]);
export function main() {
  let total = 0;
  for (let i = 0; i < 600000; i++) total += 1 + read("order").length;
  return total;
}
