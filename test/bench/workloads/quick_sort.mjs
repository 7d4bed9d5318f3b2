function sort(xs) {
  if (xs.length < 2) return xs;
  const lower = [];
  const upper = [];
  for (let i = 1; i < xs.length; i++) (xs[i] < xs[0] ? lower : upper).push(xs[i]);
  return [...sort(lower), xs[0], ...sort(upper)];
}
export function main() {
  let seed = 9,
    total = 0;
  for (let round = 0; round < 600; round++) {
    const xs = [];
    while (xs.length < 120) {
      seed = (seed * 75 + 74) % 65537;
      xs.push(seed);
    }
    total += sort(xs)[round % 120];
  }
  return total;
}
