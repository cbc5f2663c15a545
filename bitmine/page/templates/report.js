// The address holds the whole view, as in #product=3&sort=count, so that Back, Forward and reloading just work.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("contents").textContent);
const bundles = data.bundles.map(([items, doubt, numbers, texts]) => ({ items, doubt, numbers, texts }));
const categories = data.categories.map(([name, trail, line, colour]) => ({ name, trail, line, colour }));
const [search, choices, cards, sort, more] = ["search", "choices", "cards", "sort", "more"].map(byId);
const MOST_CHOICES = 50;

const home = item => categories[data.homes[item]];
const spans = (bundle, category) => bundle.items.some(item => home(item).line.includes(category));
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const address = () => new URLSearchParams(location.hash.slice(1));
const by = figure => (a, b) => b.numbers[data.figures.indexOf(figure)] - a.numbers[data.figures.indexOf(figure)];

function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

// The list

let listed = [];

function picked(view) {
  const number = (key, among) => (/^\d+$/.test(view.get(key)) && view.get(key) < among.length ? Number(view.get(key)) : null);
  const [item, one, other] = [number("product", data.names), number("category", categories), number("with", categories)];
  if (item !== null) {
    return { name: data.names[item], about: aboutProduct(item), above: home(item).line, holds: bundle => bundle.items.includes(item) };
  }
  if (one !== null && other !== null) {
    const holds = bundle => !bundle.doubt && spans(bundle, one) && spans(bundle, other);
    return { name: `${categories[one].trail} + ${categories[other].trail}`, holds };
  }
  if (one !== null) return { name: categories[one].trail, about: aboutCategory(one), holds: bundle => spans(bundle, one) };
  return view.has("all") ? { name: "All bundles", holds: () => true } : null;
}

function aboutProduct(item) {
  const bought = `Bought in ${counted(data.counts[item], "basket")}`;
  if (data.leftOut.includes(item)) return `${bought}, but left out of this report.`;
  return data.counts[item] < data.minCount ? `${bought}, and this report asks for at least ${data.minCount}.` : `${bought}.`;
}

function aboutCategory(category) {
  const leftOut = new Set(data.leftOut);
  const used = data.homes.some((_, item) => !leftOut.has(item) && home(item).line.includes(category));
  return used ? "" : "Left out of this report.";
}

function show() {
  const view = address(), pick = picked(view);
  sort.value = data.figures.includes(view.get("sort")) ? view.get("sort") : "";
  listed = pick ? bundles.filter(pick.holds).sort(by("surprise")) : bundles.slice(0, data.leaders);
  listed = listed.map((bundle, at) => ({ ...bundle, rank: at + 1 }));
  if (sort.value) listed.sort(by(sort.value));
  if (pick) describe(pick);
  byId("picked").hidden = !pick;
  byId("leading").hidden = Boolean(pick);
  byId("sorting").hidden = listed.length < 2;
  byId("all")?.toggleAttribute("hidden", Boolean(pick));
  document.querySelector(".ranking")?.toggleAttribute("hidden", Boolean(sort.value));
  search.value = "";
  close();
  cards.replaceChildren();
  extend(data.atOnce);
}

function describe({ name, about, above = [] }) {
  const order = listed.length > 1 && !sort.value ? ", the strongest evidence first" : "";
  const found = listed.length ? `${counted(listed.length, "bundle")}${order}.` : "No bundle on this page has it.";
  byId("picked").querySelector("h2").textContent = name;
  byId("summary").textContent = `${about ?? ""} ${found}`;
  const wider = listed.length ? undefined : above.findLast(category => bundles.some(bundle => spans(bundle, category)));
  byId("wider").hidden = wider === undefined;
  Object.assign(byId("wider"), { textContent: `Try its category, ${categories[wider]?.name}`, href: `#category=${wider}` });
}

function extend(number) {
  for (const bundle of listed.slice(cards.children.length, cards.children.length + number)) cards.append(card(bundle));
  more.hidden = cards.children.length === listed.length;
  more.textContent = `Show more (${(listed.length - cards.children.length).toLocaleString("en")} left)`;
}

function card(bundle) {
  const card = byId("card").content.firstElementChild.cloneNode(true), blank = card.querySelector(".members li");
  card.querySelector(".rank").textContent = bundle.rank;
  card.querySelector(".doubt").textContent = bundle.doubt;
  card.querySelectorAll("dd").forEach((figure, at) => { figure.textContent = bundle.texts[at]; });
  for (const item of bundle.items) {
    const member = blank.cloneNode(true);
    member.dataset.colour = home(item).colour;
    Object.assign(member.querySelector(".name"), { textContent: data.names[item], href: `#product=${item}` });
    member.querySelector(".trail").textContent = home(item).trail;
    blank.before(member);
  }
  blank.remove();
  return card;
}

// The picker: typing only offers names, and choosing one is exact

let entries;

const folded = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const spaced = text => ` ${folded(text).replace(/[\s\p{P}]+/gu, " ").trim()} `;

function allEntries() {
  const ofItem = data.names.map(() => 0), ofCategory = categories.map(() => 0);
  for (const { items } of bundles) {
    for (const item of items) ofItem[item]++;
    for (const category of new Set(items.flatMap(item => home(item).line))) ofCategory[category]++;
  }
  return [
    ...categories.map(({ name, trail, line }, at) => (
      { name, id: "", link: `category=${at}`, bundles: ofCategory[at], place: line.length > 1 ? `Category: ${trail}` : "Category", top: line.length === 1 })),
    ...data.names.map((name, at) => ({ name, id: data.ids[at], link: `product=${at}`, bundles: ofItem[at], place: home(at).trail })),
  ].map(entry => Object.assign(entry, { words: spaced(`${entry.name} ${entry.id}`) }));
}

// Whole words go before beginnings of words, and those before any other part: ham, hamburger, champagne.
function matches(typed) {
  entries ??= allEntries();
  const words = spaced(typed).split(" ").filter(Boolean), whole = spaced(typed);
  const byBundles = (a, b) => b.bundles - a.bundles;
  if (!words.length) return entries.filter(entry => (typed ? entry.name.includes(typed) : entry.top)).sort(byBundles);
  const has = (entry, before, after) => words.every(word => entry.words.includes(before + word + after));
  const isCalled = entry => entry.id === typed || (entry.words.startsWith(whole) && spaced(entry.name) === whole);
  return entries
    .filter(entry => has(entry, "", ""))
    .map(entry => ({ ...entry, fit: isCalled(entry) + has(entry, " ", " ") + has(entry, " ", "") }))
    .sort((a, b) => b.fit - a.fit || byBundles(a, b));
}

function offer() {
  const found = matches(search.value.trim());
  choices.replaceChildren(...found.slice(0, MOST_CHOICES).map(choice));
  if (found.length > MOST_CHOICES) {
    choices.append(element("li", "quiet", `${(found.length - MOST_CHOICES).toLocaleString("en")} more: keep typing`));
  }
  choices.hidden = !found.length;
  byId("unknown").hidden = found.length > 0 || !search.value;
  search.setAttribute("aria-expanded", found.length > 0);
  highlight(choices.firstElementChild);
}

function choice(entry, at) {
  const option = element("li", "", ""), held = entry.bundles ? counted(entry.bundles, "bundle") : "no bundle";
  option.append(element("span", "name", entry.name), element("span", "trail", `${held} · ${entry.place}`));
  option.id = `choice-${at}`;
  option.setAttribute("role", "option");
  option.addEventListener("click", () => { location.hash = entry.link; search.value = ""; close(); });
  return option;
}

function highlight(option) {
  if (!option?.id) return;
  choices.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  option.setAttribute("aria-selected", true);
  option.scrollIntoView({ block: "nearest" });
  search.setAttribute("aria-activedescendant", option.id);
}

function close() {
  choices.hidden = byId("unknown").hidden = true;
  search.setAttribute("aria-expanded", false);
  search.removeAttribute("aria-activedescendant");
}

search.addEventListener("input", offer);
search.addEventListener("click", offer);
search.addEventListener("blur", close);
choices.addEventListener("mousedown", event => event.preventDefault()); // or the blur would come before the click
search.addEventListener("keydown", event => {
  const current = choices.hidden ? null : choices.querySelector("[aria-selected]");
  const action = {
    ArrowDown: () => (current ? highlight(current.nextElementSibling) : offer()),
    ArrowUp: () => highlight(current?.previousElementSibling),
    Enter: () => current?.click(),
    Escape: close,
  }[event.key];
  if (!action || event.isComposing) return;
  event.preventDefault();
  action();
});

// Getting about

sort.addEventListener("change", () => {
  const view = address();
  view.set("sort", sort.value);
  location.hash = view;
});

more.addEventListener("click", () => {
  const first = cards.children.length;
  extend(4 * data.atOnce);
  cards.children[first].querySelector("a").focus();
});

// A link to a section must not change the view.
document.addEventListener("click", event => {
  const section = byId(event.target.closest("a")?.hash.slice(1) || null);
  if (!section) return;
  event.preventDefault();
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
});

addEventListener("hashchange", () => {
  show();
  if (document.activeElement === sort) return;
  const heading = document.querySelector("#bundles > :not([hidden]) > h2");
  heading.focus({ preventScroll: true });
  heading.parentElement.scrollIntoView({ block: "nearest" });
});
addEventListener("beforeprint", () => extend(listed.length));

document.querySelectorAll(".picker, .tools").forEach(part => { part.hidden = false; });
show();
