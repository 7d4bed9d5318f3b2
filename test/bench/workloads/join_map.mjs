export function main() {
  const countries = ["NO", "SE", "DK", "FI", "IS", "EE", "LV"];
  let total = 0;
  for (let round = 0; round < 20; round++) {
    const customers = new Map();
    for (let n = 0; n < 3000; n++) {
      const id = `c-${(n * 7919) % 10007}`;
      customers.set(id, { id, country: countries[n % 7] });
    }
    const byCountry = new Map();
    for (let order = 0; order < 10000; order++) {
      const customer = customers.get(`c-${(order * 31 + round) % 10007}`);
      if (!customer) continue;
      const orders = byCountry.get(customer.country) ?? [];
      orders.push(order);
      byCountry.set(customer.country, orders);
    }
    for (const orders of byCountry.values()) total += orders.length * orders[0];
  }
  return total;
}
