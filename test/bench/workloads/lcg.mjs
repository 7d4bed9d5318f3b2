export function main() {
  let seed = 12345,
    sum = 0;
  for (let i = 0; i < 3000000; i++) {
    seed = (seed * 48271) % 2147483647;
    sum = (sum + (seed % 1000)) % 1000000007;
  }
  return sum;
}
