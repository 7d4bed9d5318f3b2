export function main() {
  const counts = new Map();
  let seed = 3;
  for (let i = 0; i < 200000; i++) {
    seed = (seed * 75 + 74) % 65537;
    const word = `word${seed % 2000}`;
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  let total = 0;
  for (const count of counts.values()) total += count * count;
  return total;
}
