const isDigit = (c) => c >= "0" && c <= "9";
function skipTo(text, from, stop) {
  let at = from;
  while (at < text.length && text[at] !== stop) at++;
  return at;
}
function weigh(line) {
  let weight = 0;
  for (let at = 0; at < line.length; ) {
    const equals = skipTo(line, at, "=");
    const end = skipTo(line, equals, " ");
    const value = line.slice(equals + 1, end);
    const number = isDigit(value[0]) ? Number(value) : 1;
    weight += line.slice(at, equals) === "ms" ? number * 2 : number;
    at = end + 1;
  }
  return weight;
}
export function main() {
  let total = 0;
  for (let round = 0; round < 20000; round++) {
    total += weigh(`level=info path=/orders/recent status=200 ms=${round % 700} agent=warehouse-scanner`);
  }
  return total;
}
