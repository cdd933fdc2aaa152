const form = document.getElementById("filters");
const folds = [...document.querySelectorAll("details[data-group]")];

function filter() {
  const { text, list } = form.elements;
  const onlyNew = form.elements.new?.checked ?? false;
  const wanted = text.value.trim().toLowerCase();
  for (const link of document.querySelectorAll("li[data-list]")) {
    const words = link.textContent + (link.closest("article")?.querySelector("h3").textContent ?? "");
    link.hidden =
      !words.toLowerCase().includes(wanted) ||
      (list.value !== "" && link.dataset.list !== list.value) ||
      (onlyNew && !("new" in link.dataset));
  }
  for (const group of document.querySelectorAll("[data-group]")) group.hidden = !group.querySelector("li:not([hidden])");
  for (const fold of folds) fold.open = wanted !== "" || onlyNew;
  document.getElementById("nothing").hidden = document.querySelector("li:not([hidden])") !== null;
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
}
