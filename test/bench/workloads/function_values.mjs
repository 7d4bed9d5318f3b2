const add = (a, b) => a + b;
const larger = (a, b) => Math.max(a, b);
const mix = (a, b) => (a * 31 + b) % 1000003;
function fold(xs, start, combine) {
  let acc = start;
  for (let i = 0; i < 16; i++) acc = combine(acc, xs[i]);
  return acc;
}
export function main() {
  const xs = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3];
  let total = 0;
  for (let round = 0; round < 30000; round++) {
    total += fold(xs, round, add) + fold(xs, round % 12, larger) + (fold(xs, round, mix) % 100);
  }
  return total;
}
