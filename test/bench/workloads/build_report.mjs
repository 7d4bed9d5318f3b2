const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const pad = (number, width) => String(number).padStart(width, "0");
const money = (cents) => `${Math.trunc(cents / 100)}.${pad(cents % 100, 2)}`;
const render = (line, number) =>
  `<tr><td>${pad(number, 5)}</td><td>${escaped(line.title)}</td><td>${money(line.cents)}</td></tr>`;
export function main() {
  const titles = ["Nuts & bolts", "Cable <2 m", "Hinge", "Paint, white"];
  let total = 0;
  for (let round = 0; round < 6000; round++) {
    const rows = [];
    for (let n = 0; n < 20; n++) rows.push(render({ title: titles[n % 4], cents: (round * n) % 50000 }, n));
    total += `<table>${rows.join(" ")}</table>`.length;
  }
  return total;
}
