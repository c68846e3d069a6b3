// Times are epoch milliseconds, and are shown in Beijing time to every reader.

const MINUTE = 60_000, HOUR = 60 * MINUTE, DAY = 24 * HOUR, BEIJING = 8 * HOUR;

const isoInBeijing = time => new Date(time + BEIJING).toISOString();
const dayOf = time => isoInBeijing(time).split("T")[0];
const clockOf = time => isoInBeijing(time).split("T")[1].slice(0, 5);
/** NaN for anything but a date such as 2026-04-29. */
const startOfDay = day => (/^\d{4}-\d\d-\d\d$/.test(day) ? Date.parse(`${day}T00:00:00+08:00`) : NaN);
const isBareDate = time => (time + BEIJING) % DAY === 0;
const dayAndClock = time => (isBareDate(time) ? dayOf(time) : `${dayOf(time)} ${clockOf(time)}`);
const withZone = time => (isBareDate(time) ? dayOf(time) : `${dayAndClock(time)} UTC+8`);

/** With the hours if it is all one day. */
function rangeOf(first, last) {
  if (dayOf(first) !== dayOf(last)) return `${dayOf(first)} – ${dayOf(last)}`;
  if (isBareDate(first) || clockOf(first) === clockOf(last)) return withZone(first);
  return `${dayAndClock(first)}–${clockOf(last)} UTC+8`;
}

/** A period runs from `start` up to, but without, `end`. */
const within = (period, time) => time !== null && period.start <= time && time < period.end;
const periodBefore = ({ start, end }) => ({ start: start - (end - start), end: start });
