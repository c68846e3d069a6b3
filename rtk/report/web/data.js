// The events and articles, as runtime/page_data.py wrote them. An article is its place in the columns of `articles`.

const byId = id => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const articles = index.articles;
const copies = new Set(index.copies), cutShort = new Set(index.cut);
const [earliest, latest] = index.feed;
const isTimed = latest !== null;
const events = readEvents(index.events);
let texts = [];

function readEvents({ name, size, span, terms, beganElsewhere }) {
  const elsewhere = new Set(beganElsewhere);
  let next = 0;
  return name.map((_, place) => {
    const own = [];
    while (own.length < size[place]) own.push(next++);
    return { name: name[place], articles: own, span: span[place], terms: terms[place], beganElsewhere: elsewhere.has(place) };
  });
}

/** An address from before a merge still finds its event. */
function eventNamed(name) {
  const merged = new Map(Object.entries(index.events.mergedInto));
  return events.find(event => event.name === (merged.get(name) ?? name));
}

/** Null if it has none, or one far from all the others of the input. */
function believedTime(article) {
  const time = articles.time[article];
  return time !== null && earliest <= time && time <= latest ? time : null;
}

function isInSpan(article, event) {
  const time = articles.time[article];
  return time !== null && event.span[0] <= time && time <= event.span[1];
}

const textOf = article => texts[article] ?? "";

async function unpackTexts() {
  const packed = atob(byId("texts").textContent), bytes = new Uint8Array(packed.length);
  for (let place = 0; place < packed.length; place++) bytes[place] = packed.charCodeAt(place);
  texts = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}
