// The address is the only state: the controls and the view are both drawn from it, so they cannot disagree.

const TYPING_PAUSE = 120;
const controls = { q: byId("search"), period: byId("period"), from: byId("from"), to: byId("to"), sort: byId("order") };
let state = stateOf(location.hash);
let typingTimer, editedControl = null, textsFailed = false;

function showLabels() {
  const language = state.lang || browserLanguage(), other = language === "zh" ? "en" : "zh";
  say = LABELS[language];
  document.documentElement.lang = say.tag;
  for (const node of document.querySelectorAll("[data-label]")) node.textContent = say[node.dataset.label];
  for (const option of controls.period.options) option.text = say.periods[option.value];
  for (const option of controls.sort.options) option.text = say.orders[option.value];
  controls.q.placeholder = state.event ? say.searchEventHint : say.searchHint;
  byId("home").href = addressOf({ ...DEFAULTS, lang: state.lang });
  Object.assign(byId("language"), { href: addressOf({ ...state, lang: other }), lang: LABELS[other].tag, text: LABELS[other].name });
  const coverage = facts(
    isTimed && rangeOf(earliest, latest),
    isTimed && say.zone,
    events.length < index.eventsInInput && say.chosen(events.length, index.eventsInInput),
    textsFailed && say.noTexts,
  );
  byId("coverage").replaceChildren(coverage);
}

function showControls() {
  // The one that is being typed in holds more than the address does, such as half a date.
  for (const [name, control] of Object.entries(controls)) if (control !== editedControl) control.value = state[name];
  for (const field of document.querySelectorAll(".day")) field.hidden = state.period !== "days";
  byId("period-field").hidden = !isTimed;
  byId("order-field").hidden = Boolean(state.event);
  byId("controls").hidden = !events.length;
}

function periodText() {
  const period = periodOf(state);
  if (!period) return "";
  const first = Math.max(period.start, earliest), last = period.end - 1;
  if (first > last) return "";
  const isWholeDays = isBareDate(first) && isBareDate(period.end);
  if (isWholeDays) return rangeOf(first, last);
  return isBareDate(last) ? rangeOf(roundDown(first - 1, DAY) + DAY, last) : `${dayAndClock(first)} – ${withZone(last)}`;
}

/** Draws the address. An entry of the history that the reader has left before remembers how it was. */
function show() {
  const before = state, left = history.state ?? {};
  state = stateOf(location.hash);
  showLabels();
  showControls();
  const focused = byId("view").contains(document.activeElement) && document.activeElement.id;
  const view = (state.event ? eventView : listView)(state, left.rows);
  document.title = [view.title, say.title].filter(Boolean).join(" · ");
  byId("status").replaceChildren(element("b", {}, view.status), " ", element("span", { className: "quiet" }, periodText()));
  byId("status").classList.toggle("spoken", Boolean(state.event)); // An event shows it above its articles.
  byId("view").replaceChildren(view.content);
  labelAxes();
  scrollTo(0, left.scroll ?? 0);
  if (document.activeElement === document.body || before.event !== state.event) moveFocus(before.event, focused);
}

/** To where the keyboard would go on: the control that was used, the event's headline, or its row in the list. */
function moveFocus(eventBefore, idBefore) {
  const row = [...document.querySelectorAll(".event")].find(node => node.dataset.event === eventBefore);
  const target = (idBefore && byId(idBefore)) || row || document.querySelector("article h2");
  target?.focus({ preventScroll: true });
}

function rememberPlace() {
  history.replaceState({ ...history.state, scroll: scrollY, rows: byId("rows")?.children.length }, "");
}

/** The keystrokes of one edit make one entry in the history, and not one each. */
function go(address, control = null) {
  clearTimeout(typingTimer);
  if (control && control === editedControl) {
    history.replaceState(null, "", address);
  } else {
    rememberPlace();
    const fromList = !state.event && stateOf(address).event ? addressOf(state) : null;
    history.pushState({ fromList }, "", address);
  }
  editedControl = control;
  show();
}

function search() {
  if (controls.q.value !== state.q) go(addressOf({ ...state, q: controls.q.value }), controls.q);
}

function choosePeriod() {
  const period = controls.period.value, { start, end } = periodOf(state) ?? { start: earliest, end: latest + 1 };
  const days = period === "days" ? { from: dayOf(Math.max(start, earliest)), to: dayOf(end - 1) } : { from: "", to: "" };
  go(addressOf({ ...state, period, ...days }));
}

function followLink(click) {
  const anchor = click.target.closest('a[href^="#"]');
  if (!anchor || click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
  click.preventDefault();
  const address = anchor.getAttribute("href");
  if (anchor.id === "back" && history.state?.fromList === address) history.back(); // To the place in the list.
  else go(address);
}

function listen() {
  controls.q.oninput = input => {
    clearTimeout(typingTimer);
    if (!input.isComposing) typingTimer = setTimeout(search, TYPING_PAUSE); // Pinyin on its way is no search.
  };
  controls.q.addEventListener("compositionend", search);
  controls.q.onkeydown = key => {
    if (key.key !== "Enter" || key.isComposing) return;
    search();
    editedControl = null;
  };
  controls.period.onchange = choosePeriod;
  controls.sort.onchange = () => go(addressOf({ ...state, sort: controls.sort.value }));
  for (const end of ["from", "to"]) {
    controls[end].onchange = () => go(addressOf({ ...state, [end]: controls[end].value }), controls[end]);
  }
  controls.q.onblur = search;
  byId("controls").addEventListener("focusout", () => (editedControl = null));
  byId("controls").onsubmit = submit => submit.preventDefault();
  document.addEventListener("click", followLink);
  document.addEventListener("keydown", key => {
    if (key.key !== "/" || key.target.matches("input") || key.ctrlKey || key.metaKey) return;
    key.preventDefault();
    controls.q.focus();
  });
  addEventListener("popstate", () => {
    clearTimeout(typingTimer);
    editedControl = null;
    show();
  });
  addEventListener("resize", labelAxes);
  new ResizeObserver(() => {
    const form = byId("controls"), isStuck = getComputedStyle(form).position === "sticky";
    document.documentElement.style.setProperty("--stuck", `${isStuck ? form.offsetHeight : 0}px`);
  }).observe(byId("controls"));
}

async function start() {
  history.scrollRestoration = "manual";
  controls.period.append(...PERIODS.map(name => new Option("", name)));
  controls.sort.append(...ORDER_NAMES.map(name => new Option("", name)));
  listen();
  show();
  await new Promise(resolve => setTimeout(resolve)); // The list is painted first.
  await unpackTexts().catch(() => (textsFailed = true));
  prepareKeys();
  if (state.q || state.event || periodOf(state) || textsFailed) {
    rememberPlace();
    show();
  }
  document.querySelector("main").ariaBusy = "false";
}

start();
