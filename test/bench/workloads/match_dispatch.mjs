function pick(i) {
  switch (i % 4) {
    case 0:
      return { kind: "add", n: i % 97 };
    case 1:
      return { kind: "sub", n: i % 7 };
    case 2:
      return { kind: "scale", n: 3 };
    default:
      return { kind: "skip" };
  }
}
function apply(op, acc) {
  switch (op.kind) {
    case "add":
      return acc + op.n;
    case "sub":
      return acc + 7 - op.n;
    case "scale":
      return (acc * op.n) % 1000003;
    case "skip":
      return acc;
  }
}
const bonus = (xs) => xs[0] ?? 1;
export function main() {
  const full = [5],
    empty = [];
  let acc = 1;
  for (let i = 0; i < 800000; i++) acc = apply(pick(i), acc) + bonus(i % 3 === 0 ? empty : full);
  return acc;
}
