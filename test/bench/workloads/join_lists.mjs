function invoices(orders, customers) {
  const out = [];
  for (const order of orders) {
    for (const customer of customers) {
      if (customer.id !== order.buyer) continue;
      out.push({ label: customer.name, due: Math.trunc((order.cents * (100 - customer.discount)) / 100) });
    }
  }
  return out;
}
export function main() {
  const customers = [];
  for (let n = 0; n < 10; n++) customers.push({ id: n, name: `customer ${n}`, discount: (n % 4) * 5 });
  let total = 0;
  for (let round = 0; round < 2000; round++) {
    const orders = [];
    for (let i = 0; i < 20; i++) orders.push({ buyer: (i * 7 + round) % 12, cents: 1000 + ((i * round) % 977) });
    for (const invoice of invoices(orders, customers)) total += invoice.due + invoice.label.length;
  }
  return total;
}
