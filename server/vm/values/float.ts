/** The shortest digits that give the Float back, with no exponent and no `.0`. */
export function floatToText(value: number): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf");
  if (value < 0 || Object.is(value, -0)) return `-${floatToText(-value)}`;
  const [mantissa = "", exponent] = String(value).split("e");
  if (exponent === undefined) return mantissa;
  const digits = mantissa.replace(".", "");
  const power = Number(exponent);
  return power > 0 ? digits.padEnd(power + 1, "0") : `0.${"0".repeat(-power - 1)}${digits}`;
}

/** The same, but a whole number ends in `.0`. */
export function floatLiteral(value: number): string {
  return Number.isInteger(value) ? `${floatToText(value)}.0` : floatToText(value);
}

export function parseFloatText(text: string): number | undefined {
  if (/^[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?$/i.test(text)) return Number(text);
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(text) ? Number.NaN : undefined;
}
