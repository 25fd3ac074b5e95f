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

function scrollToMarks(card) {
  for (const pane of card.open ? all(".document", card) : []) {
    const mark = pane.querySelector("mark");
    pane.scrollTop = mark.offsetTop - pane.clientHeight / 2;
    if (mark.offsetLeft > pane.clientWidth / 2) pane.scrollLeft = mark.offsetLeft - 40;
  }
}

for (const card of all(".folded")) card.addEventListener("toggle", () => scrollToMarks(card));

const filters = document.getElementById("filters");
const noMatch = document.getElementById("no-match");
const controls = filters ? all("[name]", filters) : [];
const causes = all(".cause");
const folds = all("#causes details");
const openedBySearch = new Set();

function chosenFilters() {
  const named = controls.map((control) => [control.name, control.value]);
  return Object.fromEntries(named.filter(([, value]) => value));
}

// The finding of a cause that the filters ask for, if it has one.
function findingFor(cause, chosen) {
  const fits = (data) => (name) => !chosen[name] || chosen[name] === data[name];
  const isWanted = (finding) =>
    ["contract", "invariant"].every(fits(finding.dataset)) &&
    (!chosen.requirement || JSON.parse(finding.dataset.requirements).includes(chosen.requirement));
  return ["target", "status"].every(fits(cause.dataset)) && all(".finding", cause).find(isWanted);
}

// The texts that a reader can see of a cause, less commands, labels and other targets' names.
function textsOf(cause) {
  const parts = all(".words, dd:not(.label), pre:not(.command pre)", cause);
  const heading = cause.closest(".harm").querySelector("h3");
  return [heading, ...parts.filter((each) => !each.closest(".other"))];
}

// Whether it has every word. What is folded round a match opens, so that the match is seen.
function isFound(cause, words) {
  const texts = words.length ? textsOf(cause) : [];
  const matches = words.map((word) => texts.find((e) => e.textContent.toLowerCase().includes(word)));
  if (!matches.every(Boolean)) return false;
  for (const fold of [cause, ...all("details", cause)]) {
    const hides = (each) => fold.contains(each) && !fold.firstElementChild.contains(each);
    if (!fold.open && matches.some(hides)) unfoldForNow(fold);
  }
  return true;
}

function unfoldForNow(fold) {
  fold.open = true;
  openedBySearch.add(fold);
}

function turnTo(cause, finding) {
  for (const part of all("[data-finding]", cause)) {
    part.classList.toggle("other", part.dataset.finding !== finding.dataset.finding);
  }
  scrollToMarks(cause);
}

function show(wanted) {
  for (const control of controls) {
    if (control.value !== (wanted[control.name] ?? "")) control.value = wanted[control.name] ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  for (const fold of openedBySearch) fold.open = false;
  openedBySearch.clear();
  const { text = "", ...facets } = chosenFilters();
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  for (const cause of causes) {
    const finding = findingFor(cause, facets);
    if (finding) turnTo(cause, finding);
    cause.hidden = !(finding && isFound(cause, words));
  }
  for (const group of all(".harm")) group.hidden = !group.querySelector(".cause:not([hidden])");
  const shown = causes.filter((cause) => !cause.hidden);
  filters.querySelector("output").value = `${shown.length} of ${causes.length}`;
  const terms = [words.length && `every word of “${text.trim()}”`, ...Object.values(facets)];
  noMatch.firstChild.textContent = `No cause matches ${terms.filter(Boolean).join(" and ")}.`;
  noMatch.hidden = shown.length > 0;
  if (shown.length === 1 && !shown[0].open) unfoldForNow(shown[0]);
}

// The filters go into the address, so that what is shown can be linked to.
function choose(wanted) {
  show(wanted);
  const chosen = chosenFilters();
  const query = String(new URLSearchParams(chosen));
  history.replaceState({ chosen }, "", `#${query || "causes"}`);
}

function reveal(cause) {
  cause.open = true;
  openedBySearch.delete(cause);
  cause.querySelector("summary").focus({ preventScroll: true });
}

// What is open decides the height of the page, so Back needs it to find the place again.
function rememberThePlace(link) {
  const place = { open: folds.map((fold) => fold.open), top: scrollY, link: all("a").indexOf(link) };
  history.replaceState({ chosen: chosenFilters(), place }, "");
}

function comeBack({ chosen, place }) {
  show(chosen);
  if (!place) return;
  folds.forEach((fold, at) => (fold.open = place.open[at]));
  all("a")[place.link]?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}

// A link names filters, a cause, or a section, which leaves the filters as they are.
function follow(hash) {
  if (hash.includes("=")) {
    show(Object.fromEntries(new URLSearchParams(hash.slice(1))));
    const first = causes.find((cause) => !cause.hidden);
    if (first) reveal(first);
    document.getElementById("causes").scrollIntoView();
  } else {
    const cause = causes.find((each) => `#${each.id}` === hash);
    show(cause?.hidden ? {} : chosenFilters());
    if (cause) reveal(cause);
  }
  history.replaceState({ chosen: chosenFilters() }, "");
}

if (filters) {
  // The ids are for a reader without scripts. With them, the browser would scroll past the filters.
  for (const anchor of all(".anchor")) anchor.remove();
  filters.hidden = false;
  filters.addEventListener("input", () => choose(chosenFilters()));
  filters.addEventListener("submit", (event) => event.preventDefault());
  noMatch.querySelector("button").addEventListener("click", () => choose({}));
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']");
    if (!link) return;
    if (link.hash === location.hash) follow(link.hash);
    else rememberThePlace(link);
  });
  addEventListener("popstate", () => (history.state ? comeBack(history.state) : follow(location.hash)));
  // After a reload the browser knows the place better than we do.
  addEventListener("pageshow", () => (history.state ? show(history.state.chosen) : follow(location.hash)));
  for (const button of all(".turn")) {
    const cause = button.closest(".cause");
    button.hidden = false;
    button.addEventListener("click", () => {
      turnTo(cause, all(".finding", cause)[button.value]);
      cause.scrollIntoView();
    });
  }
  const unfold = document.getElementById("unfold");
  const setOpen = (open) => {
    for (const cause of causes) cause.open = open;
    openedBySearch.clear();
    unfold.textContent = open ? "Close all" : "Open all";
  };
  unfold.addEventListener("click", () => setOpen(unfold.textContent === "Open all"));
  addEventListener("beforeprint", () => setOpen(true));
}
