const deposit = (a, amount) => ({ ...a, balance: a.balance + amount, moves: a.moves + 1 });
export function main() {
  let a = { id: 7, owner: "ada", balance: 0, moves: 0, open: true };
  for (let i = 0; i < 800000; i++) a = deposit(a, i % 13);
  return a.balance + a.moves + a.id;
}
