// Timelines: a scale of equal bars that holds all the articles, the bars, and an axis with round dates.

const MOST_BARS = 110, FEWEST_BARS = 12, BAR_HEIGHT = 100;
const BAR_WIDTHS = [10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY, 30 * DAY];
const TICK_STEPS = [30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY];
const TICK_MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000];
const PIXELS_A_TICK = 70, PIXELS_BETWEEN_TICKS = 8;

const roundDown = (time, step) => Math.floor((time + BEIJING) / step) * step - BEIJING;

/** Null if nothing has a place. With a period it also holds the one before, so that growth can be seen. */
function scaleOf(matches, period) {
  const believed = place => !isTimed || (earliest <= place && place <= latest);
  const places = Float64Array.from(matches.flatMap(match => match.placed), placeOf).filter(believed).sort();
  if (!places.length) return null;
  let first = places[0], last = places.at(-1);
  if (period && period.start > -Infinity) {
    [first, last] = [Math.max(periodBefore(period).start, earliest), Math.min(period.end - 1, latest)];
  } else {
    // A thin tail of old articles must not squeeze all the others to the right.
    const afterTail = places[Math.floor(places.length / 50)];
    if (afterTail - first > (last - first) / 3 && afterTail < last) first = afterTail;
  }
  const least = (last - first + 1) / MOST_BARS;
  let width = Math.ceil(least), start = first;
  if (isTimed) {
    const fitting = places.every(isBareDate) ? Math.max(least, DAY) : least;
    width = BAR_WIDTHS.find(candidate => candidate >= fitting) ?? Math.ceil(least / (30 * DAY)) * 30 * DAY;
    start = roundDown(first, Math.min(width, DAY));
  }
  let bars = Math.floor((last - start) / width) + 1;
  if (isTimed && bars < FEWEST_BARS) [start, bars] = [start - (FEWEST_BARS - bars) * width, FEWEST_BARS];
  return { start, end: start + bars * width, width, bars, last };
}

/** Articles in each bar: those inside the period, and all. `earlier` ones have joined the first bar. */
function tally(matches, scale, period) {
  const inside = new Array(scale.bars).fill(0), all = [...inside];
  let earlier = 0;
  for (const match of matches) {
    for (const article of period ? match.found : match.placed) {
      const place = isTimed ? believedTime(article) : placeOf(article);
      const isInside = !period || within(period, place);
      if (place === null || place >= scale.end || (place < scale.start && !isInside)) continue;
      const bar = Math.max(0, Math.floor((place - scale.start) / scale.width));
      all[bar] += 1;
      if (isInside) inside[bar] += 1;
      if (place < scale.start) earlier += 1;
    }
  }
  return { inside, all, earlier };
}

function drawn(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** One article still makes a bar that can be seen: of the `lowest` height. */
function barChart({ inside, all }, lowest) {
  const peak = Math.max(...all, 3);
  const bar = (count, place) => (count ? `M${place + 0.08} ${BAR_HEIGHT}v-${Math.max(lowest, (BAR_HEIGHT * count) / peak)}h.84V${BAR_HEIGHT}z` : "");
  return drawn(
    "svg",
    { viewBox: `0 0 ${all.length} ${BAR_HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    drawn("path", { class: "outside", d: all.map((count, place) => bar(count > inside[place] ? count : 0, place)).join("") }),
    drawn("path", { class: "inside", d: inside.map(bar).join("") }),
  );
}

/** The large one, with a caption and an axis. Pointing at a bar gives its time and its count. */
function timeline(matches, scale, period, note = "") {
  const counts = tally(matches, scale, period), chart = barChart(counts, 3);
  counts.all.forEach((count, bar) => {
    const start = scale.start + bar * scale.width;
    const when = isTimed ? rangeOf(start, start + scale.width - 1) : say.record(start);
    chart.append(drawn("rect", { class: "slot", x: bar, width: 1, height: BAR_HEIGHT }, drawn("title", {}, `${when}\n${say.articles(count)}`)));
  });
  const units = isTimed ? [[DAY, "day"], [HOUR, "hour"], [MINUTE, "minute"]] : [[1, "record"]];
  const [length, unit] = units.find(([length]) => scale.width >= length);
  const caption = facts(
    say.perBar(scale.width / length, unit),
    say.peak(Math.max(...counts.all)),
    counts.earlier && say.earlier(counts.earlier),
    counts.all.some((count, bar) => count > counts.inside[bar]) && say.outside,
    note,
  );
  return element("figure", {}, element("figcaption", {}, caption), chart, axis(scale));
}

/** [place, label] pairs, at most so many. */
function ticksOf({ start, end, width }, most) {
  const ticks = [], least = (end - start) / most;
  if (!isTimed) {
    for (let place = start; place < end; place += Math.ceil(2 * least)) ticks.push([place, say.record(place)]);
    return ticks;
  }
  const step = TICK_STEPS.find(candidate => candidate >= Math.max(least, width));
  if (step) {
    for (let time = roundDown(start, Math.min(step, DAY)); time < end; time += step) {
      if (time >= start) ticks.push([time, isBareDate(time) ? dayOf(time).slice("2026-".length) : clockOf(time)]);
    }
    return ticks;
  }
  const months = TICK_MONTHS.find(count => count * 31 * DAY >= least) ?? TICK_MONTHS.at(-1);
  const firstYear = new Date(start + BEIJING).getUTCFullYear();
  for (let month = Math.floor((firstYear * 12) / months) * months; ; month += months) {
    const time = new Date(0).setUTCFullYear(0, month) - BEIJING;
    if (time >= end) return ticks;
    if (time >= start) ticks.push([time, dayOf(time).slice(0, months < 12 ? 7 : 4)]);
  }
}

/** It is labelled once it has a width, and again whenever that changes. Both its ends always have a date. */
function axis(scale) {
  const node = element("div", { className: "axis", ariaHidden: "true" });
  function nameOf(place) {
    if (!isTimed) return say.record(place);
    return scale.width < 6 * HOUR ? dayAndClock(place).slice("2026-".length) : dayOf(place);
  }
  function tick(place, text, className = "") {
    const label = node.appendChild(element("span", { className }, text));
    label.style.left = `${(100 * (place - scale.start)) / (scale.end - scale.start)}%`;
    return label;
  }
  node.label = () => {
    node.replaceChildren();
    const start = tick(scale.start, nameOf(scale.start)), end = tick(scale.end, nameOf(scale.last), "end");
    const from = start.getBoundingClientRect().right + PIXELS_BETWEEN_TICKS;
    const to = end.getBoundingClientRect().left - PIXELS_BETWEEN_TICKS;
    for (const [place, text] of ticksOf(scale, Math.max(2, node.clientWidth / PIXELS_A_TICK))) {
      const label = tick(place, text), { left, right } = label.getBoundingClientRect();
      if (left < from || right > to) label.remove();
    }
    node.append(end);
  };
  return node;
}

const labelAxes = () => document.querySelectorAll(".axis").forEach(node => node.label());
