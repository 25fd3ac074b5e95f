const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || preferred) === "dark" ? "light" : "dark";
});

const filters = document.getElementById("filters");
const findings = [...document.querySelectorAll(".finding")];

function applyFilters() {
  const { text, ...facets } = Object.fromEntries(new FormData(filters));
  for (const finding of findings) {
    finding.hidden =
      !finding.textContent.toLowerCase().includes(text.toLowerCase()) ||
      Object.entries(facets).some(([name, value]) => value && finding.dataset[name] !== value);
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  filters.querySelector("output").value = `${shown} of ${findings.length}`;
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", applyFilters);
  filters.addEventListener("submit", (event) => event.preventDefault());
  // A link in the matrix must not lead to a finding that is filtered out.
  for (const link of document.querySelectorAll(".matrix a")) {
    link.addEventListener("click", () => {
      filters.reset();
      applyFilters();
    });
  }
  applyFilters();
}

function scrollToMarks(within) {
  for (const pane of within.querySelectorAll(".document")) {
    pane.scrollTop = pane.querySelector("mark").offsetTop - pane.clientHeight / 2;
  }
}

scrollToMarks(document);
for (const card of document.querySelectorAll(".disagreement")) {
  card.addEventListener("toggle", () => scrollToMarks(card));
}
