function sample(count) {
  let text = "id;customer;cents;status";
  for (let i = 0; i < count; i++) text += `|${i}; customer ${i % 17} ;${(i * 37) % 9000};${i % 3 ? "PAID" : "open"}`;
  return text;
}
function readRow(line) {
  const cells = line.split(";");
  return {
    id: Number(cells[0]),
    customer: cells[1].trim(),
    cents: Number(cells[2]),
    paid: cells[3].toLowerCase() === "paid",
  };
}
export function main() {
  const text = sample(60);
  let total = 0;
  for (let round = 0; round < 2500; round++) {
    for (const line of text.split("|").slice(1)) {
      const row = readRow(line);
      total += row.paid ? row.cents + row.customer.length : row.id;
    }
  }
  return total;
}
