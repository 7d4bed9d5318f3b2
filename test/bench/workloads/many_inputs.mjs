import { call } from "../twin-gateway.mjs";

const input = (name) => call("step.input", [name]);
const setting = (name, fallback) => input(name) || fallback;
function price(quantity) {
  const unit = setting("unit", "piece").length;
  const note = input(quantity > 6 ? "bulk" : "retail");
  return unit * quantity + note.length + setting("currency", "EUR").length;
}
export function main() {
  let total = 0;
  for (let i = 0; i < 250000; i++) total += price(i % 10);
  return total;
}
