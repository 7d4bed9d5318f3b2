export function main() {
  let seed = 12345n,
    sum = 0;
  for (let i = 0; i < 3000000; i++) {
    seed = (seed * 1103515245n + 12345n) % 2147483648n;
    sum = (sum + (Number(seed) % 1000)) % 1000000007;
  }
  return sum;
}
