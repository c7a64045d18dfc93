// Wiring. A note is brought up to date only when it is near the screen.
const main = document.querySelector("main");
const noteOf = new Map(notes.map((note) => [note.node, note]));
const near = new Set();

function refresh(note) {
  if (!note.isStale || note.node.hidden) return;
  note.isStale = false;
  for (const text of note.node.querySelectorAll(".text")) {
    const shown = new Set(note.mentions.filter((each) => each.text === text && each.isShown).map(({ mark }) => mark.dataset.id));
    for (const mark of text.querySelectorAll("mark")) {
      const isOff = mark.classList.toggle("off", !shown.has(mark.dataset.id));
      mark.tabIndex = isOff || !mark.dataset.type ? -1 : 0;
    }
    drawArrows(text, byId("arrows").value);
  }
}

function update() {
  applyFilters();
  near.forEach(refresh);
}

function chooseConcept(key) {
  chosenConcept = key === chosenConcept ? null : key;
  update();
  byId("summary").querySelector(`button[value="${CSS.escape(key)}"]`)?.focus();
  main.scrollTop = 0;
  const first = notes.find((note) => !note.node.hidden);
  if (chosenConcept) first?.mentions.find((each) => each.isShown).mark.scrollIntoView({ block: "center" });
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](noteOf.get(target));
    near.forEach(refresh);
  },
  { root: main, rootMargin: "300px" },
);

fillFilters();
byId("filters").hidden = document.querySelector("aside").hidden = false;
applyFilters();
for (const note of notes) watcher.observe(note.node);

byId("filters").addEventListener("input", update);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("reset", () => {
  chosenConcept = null;
  byId("concept-search").value = "";
  setTimeout(update); // the fields are cleared after this event
});
byId("concept-search").addEventListener("input", fillSummary);
byId("summary").addEventListener("click", ({ target }) => {
  const button = target.closest("tr")?.querySelector("button");
  if (button) chooseConcept(button.value);
});
for (const name of ["mouseover", "focusin"]) document.addEventListener(name, ({ target }) => showCard(target));
document.addEventListener("keydown", ({ key }) => key === "Escape" && showCard(null));
main.addEventListener("scroll", () => showCard(document.querySelector("mark:focus-visible")));

let width = main.clientWidth;
new ResizeObserver(() => {
  if (width === main.clientWidth) return;
  width = main.clientWidth;
  for (const note of notes) note.isStale = true;
  requestAnimationFrame(() => near.forEach(refresh));
}).observe(main);

if (document.body.matches(".notebook") && frameElement) {
  const fit = () => (frameElement.style.height = `${document.body.offsetHeight + 1}px`);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(document.body);
}
