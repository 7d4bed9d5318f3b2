function length(start) {
  let steps = 0;
  for (let n = start; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
  return steps;
}
export function main() {
  let total = 0;
  for (let start = 700000; start < 720000; start++) total += length(start);
  return total;
}
