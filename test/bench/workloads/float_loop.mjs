export function main() {
  const h = 1 / 3000000;
  let area = 0;
  for (let i = 0, k = 0.5; i < 3000000; i++, k += 1) {
    const x = k * h;
    area += 4 / (1 + x * x);
  }
  return area * h;
}
