/** Only this many digits or more can lie halfway between two spellings that both give the Float back. */
const FEWEST_DIGITS_IN_TIE = 16;

/** The shortest digits that give the Float back, with no exponent and no `.0`. */
export function floatToText(value: number): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf");
  if (value < 0 || Object.is(value, -0)) return `-${floatToText(-value)}`;
  const [shortest = "", exponent] = String(value).split("e");
  const mantissa = shortest.length < FEWEST_DIGITS_IN_TIE ? shortest : roundTieUp(shortest, value);
  if (exponent === undefined) return mantissa;
  const digits = mantissa.replace(".", "");
  const power = Number(exponent);
  return power > 0 ? digits.padEnd(power + 1, "0") : `0.${"0".repeat(-power - 1)}${digits}`;
}

/** The same, but a whole number ends in `.0`. */
export function floatLiteral(value: number): string {
  return Number.isInteger(value) ? `${floatToText(value)}.0` : floatToText(value);
}

/** A finite Float as the reference's JSON library writes it. Unlike its printing, that rounds a tie to even. */
export function floatToJson(value: number): string {
  if (value === 0) return floatLiteral(value);
  const size = Math.abs(value);
  if (size < 1e-5 || size >= 1e16) return value.toExponential();
  return Number.isInteger(value) ? `${value}.0` : `${value}`;
}

/** Of two spellings that are equally near, JavaScript takes the even one and Rust the larger. */
function roundTieUp(shortest: string, value: number): string {
  const last = Number(shortest.at(-1));
  if (last % 2 === 1) return shortest;
  const digits = shortest.replace(".", "").replace(/^0+/, "");
  const isTie = value.toExponential(60).replace(".", "").startsWith(`${digits}5`.padEnd(61, "0"));
  return isTie ? `${shortest.slice(0, -1)}${last + 1}` : shortest;
}

export function parseFloatText(text: string): number | undefined {
  if (/^[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?$/i.test(text)) return Number(text);
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(text) ? Number.NaN : undefined;
}
