function row(n, salt) {
  let s = "id";
  for (let i = 0; i < n; i++) s += `,${(i * 31 + salt) % 1000}`;
  return s;
}
export function main() {
  let total = 0;
  for (let round = 0; round < 20000; round++) {
    const parts = row(50, round).split(",");
    const joined = parts.join(" | ");
    total += parts.length + joined.length + (joined.includes("| 777 |") ? 1000 : 0);
  }
  return total;
}
