// Finding words and phrases, whatever their case and width. Chinese matches anywhere, and Latin as whole words.

const LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/u, DIGIT = /[0-9]/;
const KEYS_AT_ONCE = 200, MILLISECONDS_AT_ONCE = 15;
let searchKeys = [];

const folded = text => text.normalize("NFKC").toLowerCase().replace(/\s{2,}|[^\S ]/g, " ").replaceAll("’", "'");

/** What must all be found in one article: each phrase in quotes, and each other word. `ice*` also finds `iceberg`. */
function needlesOf(query) {
  const parts = folded(query).matchAll(/["“”「『]([^"“”」』]*)["“”」』]?|[^\s"“”「『]+/g);
  const typed = Array.from(parts, ([word, phrase]) => (phrase ?? word).trim());
  return typed.map(needle).filter(({ text }) => text);
}

function needle(typed) {
  const text = typed.replace(/\*$/, "");
  const kindOf = character => [LETTER, DIGIT].find(kind => kind.test(character));
  return { text, notBefore: kindOf(text.slice(0, 1)), notAfter: text === typed ? kindOf(text.slice(-1)) : undefined };
}

/** Its next place in a folded text, or -1. */
function find({ text, notBefore, notAfter }, key, from = 0) {
  for (let at = key.indexOf(text, from); at >= 0; at = key.indexOf(text, at + 1)) {
    if (!notBefore?.test(key.charAt(at - 1)) && !notAfter?.test(key.charAt(at + text.length))) return at;
  }
  return -1;
}

function keyOf(article) {
  return (searchKeys[article] ??= folded(`${articles.title[article]}\0${textOf(article)}\0${articles.source[article]}`));
}

/** In slices, so that the page stays responsive, and the first search finds the work done. */
function prepareKeys(from = 0) {
  if (from === 0) searchKeys = new Array(articles.title.length);
  const deadline = performance.now() + MILLISECONDS_AT_ONCE;
  while (from < searchKeys.length && performance.now() < deadline) {
    for (const end = Math.min(from + KEYS_AT_ONCE, searchKeys.length); from < end; from++) keyOf(from);
  }
  if (from < searchKeys.length) setTimeout(prepareKeys, 0, Math.max(from, 1));
}

/** A term of the event finds it even if no article spells it so, as in traditional characters. */
function articlesFound(event, needles) {
  if (!needles.length) return event.articles;
  const found = event.articles.filter(article => needles.every(one => find(one, keyOf(article)) >= 0));
  return !found.length && needles.every(({ text }) => event.terms.includes(text)) ? event.articles : found;
}

/** Where the needles stand in a text as it was written: [start, end] pairs, in order. */
function placesIn(text, needles) {
  if (!needles.length) return [];
  const origins = [], pieces = [], places = [];
  let origin = 0;
  for (const piece of text.match(/\s+|.\p{M}*/gsu) ?? []) {
    pieces.push(folded(piece));
    for (let left = pieces.at(-1).length; left > 0; left--) origins.push(origin);
    origin += piece.length;
  }
  origins.push(origin);
  const key = pieces.join("");
  for (const one of needles) {
    for (let at = find(one, key); at >= 0; at = find(one, key, at + one.text.length)) {
      places.push([origins[at], origins[at + one.text.length]]);
    }
  }
  return places.sort((a, b) => a[0] - b[0]);
}
