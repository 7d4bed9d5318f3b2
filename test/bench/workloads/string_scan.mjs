function score(text) {
  let points = 0;
  for (let i = 0; i < text.length; i++) {
    const c = text.slice(i, i + 1);
    points += c === " " ? 100 : "aeiou".includes(c) ? 1 : 0;
  }
  return points;
}
export function main() {
  let total = 0;
  for (let round = 0; round < 15000; round++) {
    total += score(`  Order ${round} Was Shipped To The Warehouse On Tuesday Morning `.trim().toLowerCase());
  }
  return total;
}
