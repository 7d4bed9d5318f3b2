function merge(left, right) {
  const out = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length) out.push(left[i] <= right[j] ? left[i++] : right[j++]);
  return out.concat(left.slice(i), right.slice(j));
}
function sort(xs) {
  const half = xs.length >> 1;
  return half === 0 ? xs : merge(sort(xs.slice(0, half)), sort(xs.slice(half)));
}
export function main() {
  let seed = 7;
  let total = 0;
  for (let round = 0; round < 300; round++) {
    const xs = [];
    while (xs.length < 200) {
      seed = (seed * 75 + 74) % 65537;
      xs.push(seed);
    }
    total += sort(xs)[round % 200];
  }
  return total;
}
