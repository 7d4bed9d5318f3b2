function addSale(totals, sale) {
  const next = [];
  let found = false;
  for (const total of totals) {
    const isSame = total.region === sale.place;
    found ||= isSame;
    next.push(isSame ? { region: total.region, count: total.count + 1, sum: total.sum + sale.amount } : total);
  }
  if (!found) next.push({ region: sale.place, count: 1, sum: sale.amount });
  return next;
}
export function main() {
  const regions = ["north", "south", "east", "west", "central", "islands"];
  let seed = 5,
    score = 0;
  for (let round = 0; round < 600; round++) {
    let totals = [];
    for (let i = 0; i < 100; i++) {
      seed = (seed * 75 + 74) % 65537;
      totals = addSale(totals, { place: regions[seed % 6], amount: seed % 500 });
    }
    for (const group of totals) score += Math.trunc(group.sum / group.count);
  }
  return score;
}
