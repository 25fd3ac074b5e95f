const all = (selector, within = document) => [...within.querySelectorAll(selector)];

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || preferred) === "dark" ? "light" : "dark";
});

for (const button of all(".copy")) {
  const command = button.nextElementSibling;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(command);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

for (const card of all(".folded")) {
  card.addEventListener("toggle", () => {
    for (const pane of all(".document", card)) {
      const mark = pane.querySelector("mark");
      pane.scrollTop = mark.offsetTop - pane.clientHeight / 2;
      if (mark.offsetLeft > pane.clientWidth / 2) pane.scrollLeft = mark.offsetLeft - 40;
    }
  });
}

const filters = document.getElementById("filters");
const noMatch = document.getElementById("no-match");
const controls = filters ? all("[name]", filters) : [];
const causes = all(".cause");
const searchable = new Map(causes.map((cause) => [cause, wordsOf(cause)]));

// What a cause says of itself, without the page's labels and the names of other targets.
function wordsOf(cause) {
  const copy = cause.cloneNode(true);
  for (const label of all(".label, dt, button", copy)) label.replaceWith(" ");
  const { target, harm, status } = cause.dataset;
  return [copy.textContent, target, harm, status].join(" ").toLowerCase();
}

function matches(cause, chosen) {
  const fits = (name, value) => !chosen[name] || chosen[name] === value;
  const [contracts, invariants] = JSON.parse(cause.dataset.where);
  const words = chosen.text.toLowerCase().split(/\s+/);
  return (
    words.every((word) => searchable.get(cause).includes(word)) &&
    fits("target", cause.dataset.target) &&
    fits("status", cause.dataset.status) &&
    contracts.some((name, at) => fits("contract", name) && fits("invariant", invariants[at]))
  );
}

// The filters live in the history entry, so Back, Forward and Reload bring back the list too.
function show(state) {
  for (const control of controls) {
    if (control.value !== (state?.[control.name] ?? "")) control.value = state?.[control.name] ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  const chosen = chosenFilters();
  for (const cause of causes) cause.hidden = !matches(cause, chosen);
  for (const group of all(".harm")) group.hidden = !group.querySelector(".cause:not([hidden])");
  const shown = causes.filter((cause) => !cause.hidden);
  filters.querySelector("output").value = `${shown.length} of ${causes.length}`;
  const { text, ...facets } = chosen;
  const terms = [text.trim() && `every word of “${text.trim()}”`, ...Object.values(facets)];
  noMatch.firstChild.textContent = `No cause matches ${terms.filter(Boolean).join(" and ")}.`;
  noMatch.hidden = shown.length > 0;
  if (shown.length === 1) shown[0].open = true;
}

function chosenFilters() {
  return Object.fromEntries(controls.map((control) => [control.name, control.value]));
}

function choose(state) {
  show(state);
  history.replaceState(chosenFilters(), "");
}

function reveal(cause) {
  if (cause.hidden) choose({});
  cause.open = true;
  cause.querySelector("summary").focus({ preventScroll: true });
}

function revealLinked() {
  const cause = causes.find((each) => `#${each.id}` === location.hash);
  if (cause && !history.state) reveal(cause);
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", () => choose(chosenFilters()));
  filters.addEventListener("submit", (event) => event.preventDefault());
  noMatch.querySelector("button").addEventListener("click", () => choose({}));
  for (const name of ["pageshow", "popstate"]) {
    addEventListener(name, () => {
      show(history.state);
      revealLinked();
    });
  }
  // A failing cell of the matrix leads to all of its causes, and to those alone.
  for (const link of all(".matrix a[data-invariant]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      history.pushState(null, "", link.hash);
      choose(link.dataset);
      reveal(document.querySelector(link.hash));
      document.getElementById("causes").scrollIntoView();
    });
  }
  const unfold = document.getElementById("unfold");
  const setOpen = (open) => {
    for (const cause of causes) cause.open = open;
    unfold.textContent = open ? "Close all" : "Open all";
  };
  unfold.addEventListener("click", () => setOpen(unfold.textContent === "Open all"));
  addEventListener("beforeprint", () => setOpen(true));
}
