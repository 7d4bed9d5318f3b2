import { Fault } from "../run-error";
import type { Int } from "./int";

const MS_PER_MINUTE = 60_000;
const MS_PER_DAY = 86_400_000;
/** The years 0 to 9999, which are all that RFC 3339 can write. */
const EARLIEST = -62_167_219_200_000;
const LATEST = 253_402_300_799_999;

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d):([0-5]\d|60)(?:\.(\d{1,3})\d*)?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/i;

export function formatTime(ms: Int): string {
  if (typeof ms === "number" && ms >= EARLIEST && ms <= LATEST) return new Date(ms).toISOString();
  throw new Fault("InvalidArgument", "`time_format` got a time outside the years 0 to 9999");
}

/** Digits past the millisecond are dropped, and a leap second counts as the second after it. */
export function parseTime(text: string): number | undefined {
  const [, date, time, seconds, fraction = "", sign, hours = "0", minutes = "0"] = RFC_3339.exec(text) ?? [];
  const local = new Date(`${date}T${time}Z`);
  // `Date` takes the 30th of February for a day in March.
  if (date === undefined || local.getUTCDate() !== Number(date.slice(-2))) return undefined;
  const offset = (Number(hours) * 60 + Number(minutes)) * (sign === "-" ? -MS_PER_MINUTE : MS_PER_MINUTE);
  const whole = local.getTime() - offset + Number(seconds) * 1000;
  if (seconds === "60" && whole % MS_PER_DAY !== 0) return undefined;
  return whole + Number(fraction.padEnd(3, "0"));
}
