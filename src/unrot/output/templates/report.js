const form = document.getElementById("filters");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const number = (count) => count.toLocaleString("en");

function decoded(text) {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

// One spelling for an address, whichever way a browser or a person wrote it.
function plainAddress(url) {
  return decoded(url).toLowerCase().replace(/^https?:\/\/(www\.)?/, "").replace(/\/(?=$|[?#])/, "");
}

// A row is found by its own words and addresses, and by those of the page that it is listed under.
function indexed(row) {
  const parts = [row, row.closest("article")?.querySelector("h3")].filter(Boolean);
  const addresses = parts.flatMap((part) => all("a[href]", part)).map((link) => link.href);
  const words = [...parts.map((part) => part.textContent), ...addresses].join(" ");
  const spellings = addresses.map(plainAddress).flatMap((address) => [address, address.split("#")[0]]);
  return { row, words: `${words} ${addresses.map(decoded).join(" ")}`.toLowerCase(), addresses: new Set(spellings) };
}

// A whole address finds that address and not those that begin like it, even with a fragment or a campaign's query.
function testFor(word, rows) {
  if (!/^(https?:\/\/|www\.)/.test(word)) return (one) => one.words.includes(word);
  const pasted = plainAddress(URL.canParse?.(word) ? new URL(word).href : word.replace(/^www\./, ""));
  const page = pasted.split("#")[0];
  const untracked = page.replace(/[?&](utm_\w+|fbclid|gclid|msclkid)=[^&]*/g, "").replace(/^([^?&]*)&/, "$1?");
  const known = [pasted, page, untracked].find((address) => rows.some((one) => one.addresses.has(address)));
  return known ? (one) => one.addresses.has(known) : (one) => one.words.includes(untracked);
}

function recount(label) {
  const noun = label.dataset.count;
  const items = all(label.dataset.of ?? "li[data-list]", label.closest("[data-group]"));
  const shown = items.filter((item) => !item.hidden).length;
  label.dataset.whole ??= label.textContent;
  label.textContent =
    shown === items.length ? label.dataset.whole : `${number(shown)} of ${number(items.length)} ${noun}s`;
}

let rows;

function filter() {
  rows ??= all("li[data-list]").map(indexed);
  const text = form.elements.text.value.trim();
  const list = form.elements.list.value;
  const onlyNew = form.elements.new?.checked ?? false;
  const words = text.toLowerCase().replace(/["“”]/g, " ").split(/\s+/).filter(Boolean);
  const tests = words.map((word) => testFor(word, rows));
  if (list) tests.push((one) => one.row.dataset.list === list);
  if (onlyNew) tests.push((one) => "new" in one.row.dataset);
  for (const one of rows) one.row.hidden = !tests.every((test) => test(one));

  for (const group of all("[data-group]")) group.hidden = !group.querySelector("li:not([hidden])");
  for (const fold of all("details[data-group]")) fold.open = tests.length > 0 || "open" in fold.dataset;
  all("[data-count]").forEach(recount);

  const shown = rows.filter((one) => !one.row.hidden).length;
  const filters = [text && `“${text}”`, list && `${list} only`, onlyNew && "new only"].filter(Boolean);
  const notice = document.getElementById("filtered");
  notice.hidden = filters.length === 0;
  notice.textContent = `Filtered by ${filters.join(", ")}: ${number(shown)} of ${number(rows.length)} rows are shown.`;
  // The overview is of the whole site, and would stand between the search and what it finds.
  document.getElementById("overview")?.toggleAttribute("hidden", filters.length > 0);
  document.getElementById("nothing").hidden = shown > 0;
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
}

// Nobody can unfold paper.
let unfolded = [];
addEventListener("beforeprint", () => {
  for (const fold of all("details:not([open])")) {
    fold.open = true;
    unfolded.push(fold);
  }
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
  unfolded = [];
});
