// What an address asks for, and which events and articles answer it. The rules are those of report/briefing.py.

const RECENT_DAYS = { "1d": 1, "3d": 3, "7d": 7, "30d": 30 };
const PERIODS = isTimed ? [...(index.period ? ["report"] : []), "all", ...Object.keys(RECENT_DAYS), "days"] : ["all"];
const ORDERS = {
  size: (a, b) => b.shown.length - a.shown.length,
  growth: (a, b) => b.growth - a.growth || b.recent - a.recent || b.event.articles.length - a.event.articles.length,
  latest: (a, b) => (b.last ?? -Number.MAX_VALUE) - (a.last ?? -Number.MAX_VALUE),
  first: (a, b) => (a.first ?? Number.MAX_VALUE) - (b.first ?? Number.MAX_VALUE),
};
const ORDER_NAMES = Object.keys(ORDERS).filter(name => isTimed || name !== "growth");
const DEFAULTS = { event: "", q: "", period: PERIODS[0], from: "", to: "", sort: index.order ?? "size", newest: "", lang: "" };
const EVERYTHING = { q: "", period: "all", from: "", to: "" };

/** Whatever is missing or makes no sense gets its default. */
function stateOf(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const state = Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, given.get(name) ?? value]));
  for (const end of ["from", "to"]) if (Number.isNaN(startOfDay(state[end]))) state[end] = "";
  if (state.from || state.to) state.period = "days";
  if (!PERIODS.includes(state.period)) state.period = DEFAULTS.period;
  if (!ORDER_NAMES.includes(state.sort)) state.sort = DEFAULTS.sort;
  if (!Object.keys(LABELS).includes(state.lang)) state.lang = "";
  return state;
}

function addressOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== DEFAULTS[name]))}`;
}

const lastDays = count => ({ start: latest + 1 - count * DAY, end: latest + 1 });

/** Null for all time. */
function periodOf({ period, from, to }) {
  if (period === "all") return null;
  if (period === "report") return { start: index.period[0] ?? -Infinity, end: index.period[1] };
  if (period !== "days") return lastDays(RECENT_DAYS[period]);
  const endOfStories = latest + (isBareDate(latest) ? DAY : 1);
  return { start: from ? startOfDay(from) : -Infinity, end: Math.min(to ? startOfDay(to) + DAY : Infinity, endOfStories) };
}

function filterOf(state) {
  const period = periodOf(state);
  const measured = period ?? (state.sort === "growth" && isTimed ? lastDays(1) : null);
  return { needles: needlesOf(state.q), period, measured };
}

/** Where an article stands on a timeline. Without any times, that is its place in the input. */
const placeOf = article => (isTimed ? articles.time[article] : articles.row[article]);

/** One event under a filter: the articles `found` by the search, and of those the ones `shown` for the period. */
function matchOf(event, { needles, period, measured }) {
  const found = articlesFound(event, needles);
  const shown = period ? found.filter(article => within(period, believedTime(article))) : found;
  const inSpan = isTimed ? shown.filter(article => isInSpan(article, event)) : shown;
  const placed = inSpan.length ? inSpan : shown.filter(article => placeOf(article) !== null);
  const [first, last] = placed.length ? [placeOf(placed[0]), placeOf(placed.at(-1))] : [null, null];
  const match = { event, found, shown, placed, first, last, recent: 0, growth: 0, isNew: false };
  if (measured && shown.length) measure(match, measured);
  return match;
}

function measure(match, period) {
  const previous = periodBefore(period), { event } = match;
  for (const article of match.found) {
    const time = believedTime(article), news = copies.has(article) ? 0 : 1;
    if (within(period, time)) {
      match.recent += 1;
      match.growth += news;
    } else if (within(previous, time)) {
      match.growth -= news;
    }
  }
  match.isNew = match.recent > 0 && within(period, event.span[0]) && !event.beganElsewhere;
}

/** The most central of the articles that are shown, and no repost unless there is nothing else. */
function headlineArticle({ shown }) {
  const originals = shown.filter(article => !copies.has(article));
  return (originals.length ? originals : shown).reduce((best, next) => (articles.rank[next] < articles.rank[best] ? next : best));
}

/** Under a filter, only those of its terms that the shown articles have. */
function termsOf({ event, shown }) {
  if (shown.length === event.articles.length) return event.terms;
  const sample = shown.slice(0, 200);
  return event.terms.filter(term => sample.some(article => keyOf(article).includes(term)));
}
