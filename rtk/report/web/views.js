// The list of events, and one event with its articles. Users' text only ever becomes text nodes.

const ROWS_AT_ONCE = 50, EXCERPT = 140, BEFORE_A_FIND = 30;

/** Children that are false, null or empty are left out. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const facts = (...parts) => element("div", { className: "facts" }, ...parts.filter(Boolean).map(part => element("span", {}, part)));
const link = (state, text, properties = {}) => element("a", { href: addressOf(state), ...properties }, text);
const badge = (text, kind = "", title = "") => element("span", { className: `badge ${kind}`, title }, text);

/** The text, with what the search found marked. */
function marked(text, needles) {
  const nodes = [];
  let done = 0;
  for (const [start, end] of placesIn(text, needles)) {
    if (end <= done) continue;
    nodes.push(text.slice(done, start), element("mark", {}, text.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...nodes, text.slice(done)];
}

/** A list that begins with some rows, and a button for more. The keyboard goes on at the first new row. */
function paged(items, render, rows = 0) {
  const list = element("ol", { id: "rows" }), more = element("button", { id: "more", type: "button" });
  function extend(count) {
    const from = list.children.length, left = items.length - from - count;
    list.append(...items.slice(from, from + count).map(render));
    Object.assign(more, { hidden: left <= 0, textContent: say.more(left) });
    return list.children[from];
  }
  more.onclick = () => {
    const row = extend(ROWS_AT_ONCE);
    (row.querySelector(".event") ?? row).focus();
  };
  extend(Math.max(rows, ROWS_AT_ONCE));
  return element("div", {}, list, more);
}

function headline(match, needles) {
  const growth = `${match.growth > 0 ? "▲" : "▼"} ${figure(Math.abs(match.growth))}`;
  return element(
    "h2",
    {},
    match.isNew && badge(say.new, "rising"),
    match.growth && badge(growth, match.growth > 0 ? "rising" : "", say.growth),
    element("span", { className: "headline" }, ...marked(articles.title[headlineArticle(match)] || say.untitled, needles)),
  );
}

function eventFacts({ event, shown, first, last }) {
  const distinct = shown.filter(article => !copies.has(article)).length;
  return [isTimed && first !== null && rangeOf(first, last), distinct < shown.length && say.distinct(distinct), say.event(event.name)];
}

function eventRow(match, state, filter, scale) {
  const { event, shown } = match;
  const outOf = shown.length < event.articles.length && element("span", { className: "quiet" }, say.outOf(event.articles.length));
  const words = element("p", { className: "words quiet" }, termsOf(match).join(" "));
  const row = element(
    "a",
    { className: "event", href: addressOf({ ...state, event: event.name }) },
    element("div", { className: "count" }, element("b", {}, figure(shown.length)), outOf),
    element("div", {}, headline(match, filter.needles), facts(...eventFacts(match)), words),
    scale && barChart(tally([match], scale, filter.period), 20),
  );
  row.dataset.event = event.name;
  return element("li", {}, row);
}

const emptyNote = (text, way) => element("p", { className: "empty" }, text, " ", way);

/** A view is its `title`, its `status` line and its `content`. */
function listView(state, rows) {
  const filter = filterOf(state), ofAnyTime = events.map(event => matchOf(event, filter));
  const matches = ofAnyTime.filter(match => match.shown.length).sort(ORDERS[state.sort]);
  const status = say.found(matches.length, matches.reduce((sum, match) => sum + match.shown.length, 0));
  if (!events.length) return { title: "", status, content: emptyNote(say.noEvents) };
  if (!matches.length) return { title: state.q, status, content: emptyNote(say.nothing, link({ ...state, ...EVERYTHING }, say.clear)) };
  const scale = scaleOf(matches, filter.period);
  const growthNote = filter.measured && (filter.period ? say.growthOfPeriod : say.growthOfDay);
  const heads = [say.articlesHead, say.eventHead].map(head => element("div", {}, head));
  const content = element(
    "div",
    {},
    isTimed && scale && timeline(ofAnyTime, scale, filter.period, growthNote),
    element("div", { className: "heads quiet" }, ...heads, scale && axis(scale)),
    paged(matches, match => eventRow(match, state, filter, scale), rows),
  );
  return { title: state.q, status, content };
}

function eventView(state, rows) {
  const event = eventNamed(state.event), listState = { ...state, event: "", newest: "" };
  const back = element("nav", {}, link(listState, say.back, { id: "back" }));
  if (!event) return { title: "", status: "", content: element("article", {}, back, emptyNote(say.noSuchEvent(state.event))) };
  const filter = filterOf(state), match = matchOf(event, filter), all = event.articles.length;
  const whole = match.shown.length < all && link({ ...state, ...EVERYTHING }, say.wholeEvent, { id: "whole" });
  const status = whole ? say.matching(match.shown.length, all) : say.articles(all);
  if (!match.shown.length) return { title: say.event(event.name), status, content: element("article", {}, back, emptyNote(say.nothing, whole)) };

  const spreads = placeOf(event.articles[0]) !== placeOf(event.articles.at(-1));
  const scale = spreads && scaleOf([match], filter.period);
  const turned = state.newest ? { ...state, newest: "" } : { ...state, newest: "1" };
  const turn = match.shown.length > 1 && link(turned, state.newest ? say.oldestFirst : say.newestFirst, { id: "turn" });
  const terms = termsOf(match).map(term => link({ ...listState, q: term }, term));
  const content = element(
    "article",
    {},
    back,
    Object.assign(headline(match, filter.needles), { tabIndex: -1 }),
    facts(...eventFacts(match)),
    element("div", { className: "terms" }, ...terms),
    scale && timeline([match], scale, filter.period),
    facts(element("b", {}, status), whole, turn),
    paged(state.newest ? newestFirst(match.shown) : match.shown, article => story(article, event, filter.needles), rows),
  );
  return { title: articles.title[headlineArticle(match)], status, content };
}

/** Those without a time stay last. */
function newestFirst(shown) {
  const isPlaced = article => placeOf(article) !== null;
  return [...shown.filter(isPlaced).reverse(), ...shown.filter(article => !isPlaced(article))];
}

function story(article, event, needles) {
  const time = articles.time[article], url = articles.url[article], id = articles.id[article];
  const untimed = isTimed ? say.undated : say.record(articles.row[article]);
  const when = time === null ? untimed : element("time", { dateTime: new Date(time).toISOString() }, withZone(time));
  const title = marked(articles.title[article] || say.untitled, needles);
  const heading = url ? [element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, ...title)] : title;
  const host = url && heading[0].hostname;
  return element(
    "li",
    { className: "story", tabIndex: -1 },
    element("div", { className: "when quiet" }, when, " ", time !== null && !isInSpan(article, event) && badge(say.doubted)),
    element(
      "div",
      {},
      element("h3", {}, copies.has(article) && badge(say.copy), ...heading),
      facts(articles.source[article], host, id && `id ${id}`),
      body(article, needles),
    ),
  );
}

/** A long text shows its beginning, or the place of the first find, and unfolds. */
function body(article, needles) {
  const text = textOf(article), isCut = cutShort.has(article);
  const paragraphs = () => [
    ...text.split("\n").map(line => element("p", {}, ...marked(line, needles))),
    ...(isCut ? [element("p", { className: "quiet" }, say.cut)] : []),
  ];
  if (text.length <= 1.5 * EXCERPT) return text && element("div", {}, ...paragraphs());
  const firstFind = placesIn(text, needles)[0]?.[0] ?? 0;
  const start = firstFind < EXCERPT - BEFORE_A_FIND ? 0 : firstFind - BEFORE_A_FIND;
  const excerpt = text.slice(start, start + EXCERPT).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, ""); // No half characters.
  const summary = element(
    "summary",
    {},
    element("span", { className: "excerpt" }, start && "…", ...marked(excerpt, needles), start + EXCERPT < text.length && "…", " "),
    element("span", { className: "unfold" }, say.unfold),
    element("span", { className: "fold" }, say.fold),
  );
  const details = element("details", {}, summary);
  details.addEventListener("toggle", () => details.append(...paragraphs()), { once: true });
  return details;
}
