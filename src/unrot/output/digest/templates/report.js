const form = document.getElementById("filters");
const folds = [...document.querySelectorAll("details")];

function filter() {
  const { text, list, new: onlyNew } = form.elements;
  const wanted = text.value.trim().toLowerCase();
  for (const link of document.querySelectorAll("li[data-list]")) {
    const words = link.textContent + (link.closest("article")?.querySelector("h3").textContent ?? "");
    link.hidden =
      !words.toLowerCase().includes(wanted) ||
      (list.value !== "" && link.dataset.list !== list.value) ||
      (onlyNew.checked && !("new" in link.dataset));
  }
  for (const group of document.querySelectorAll("[data-group]")) group.hidden = !group.querySelector("li:not([hidden])");
  for (const fold of folds) fold.open = wanted !== "" || onlyNew.checked;
  document.getElementById("nothing").hidden = document.querySelector("li:not([hidden])") !== null;
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
}
