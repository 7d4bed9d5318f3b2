function build(n, salt) {
  const xs = [];
  for (let i = 0; i < n; i++) xs.push((i * 7 + salt) % 101);
  return xs;
}
export function main() {
  let total = 0;
  for (let round = 0; round < 40; round++) for (const x of build(1000, round)) total += x;
  return total;
}
