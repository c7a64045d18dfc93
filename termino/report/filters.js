// The filters and the concept summary. They work on plain records, so that only notes on screen touch the layout.
const MAX_ROWS = 300;
const isComparison = document.body.matches(".comparison");
// Where the gold standard has no ids, both sides are summed up by their words.
const isByWords = isComparison && !document.querySelector("[data-side=Gold] [data-concept]");
const notes = [...document.querySelectorAll(".note")].map((node) => ({ node, mentions: mentionsOf(node) }));
let chosenConcept = null;

function mentionsOf(node) {
  return [...node.querySelectorAll(".text")].flatMap((text) =>
    Array.from(text.querySelectorAll("mark[data-type]"), (mark) => {
      const data = (name) => mark.getAttribute(`data-${name}`); // several times quicker than dataset
      const flags = data("flags")?.split(" ") ?? [];
      if (!data("unaffirmed")) flags.push("affirmed");
      const [type, concept, verdict] = [data("type"), data("concept"), data("verdict")];
      const key = isByWords ? mark.textContent.toLowerCase() : concept;
      return { mark, text, type, key, verdict, flags };
    }),
  );
}

function fillFilters() {
  const [examples, flags, verdicts] = [new Map(), new Set(), new Set()];
  for (const { mentions } of notes) {
    for (const mention of mentions) {
      examples.set(mention.type, mention.mark);
      for (const flag of mention.flags) flags.add(flag);
      verdicts.add(mention.verdict);
    }
  }
  const colours = [...examples].map(([type, mark]) => [mark.classList[0], type]).sort();
  for (const [colour, type] of colours) {
    const box = element("input", { type: "checkbox", value: type, defaultChecked: true });
    byId("types").append(element("label", { className: `chip ${colour}` }, box, type));
  }
  flags.delete("affirmed");
  verdicts.delete(null);
  byId("flag").append(...[...flags].sort().map((flag) => new Option(flag)));
  byId("verdict").append(...[...verdicts].sort().map((verdict) => new Option(verdict)));
  const headings = isComparison ? ["Concept", "Gold", "Found", "Correct"] : ["Concept", "Notes", "Mentions", "Affirmed"];
  byId("summary").tHead.rows[0].append(...headings.map((heading) => element("th", {}, heading)));
}

function applyFilters() {
  const hidden = new Set(Array.from(byId("types").querySelectorAll("input:not(:checked)"), (box) => box.value));
  const [flag, verdict, words] = [byId("flag").value, byId("verdict").value, byId("search").value.trim().toLowerCase()];
  const hasVerdict = (given) => (verdict === "mistakes" ? given !== "correct" : given === verdict);
  const isNarrowed = hidden.size || flag || verdict || chosenConcept;
  for (const note of notes) {
    note.hasWords = !words || (note.words ??= wordsOf(note.node)).includes(words);
    for (const mention of note.mentions) {
      mention.passes =
        !hidden.has(mention.type) && (!flag || mention.flags.includes(flag)) && (!verdict || hasVerdict(mention.verdict));
      mention.isShown = mention.passes && (!chosenConcept || mention.key === chosenConcept);
    }
    note.node.hidden = !note.hasWords || Boolean(isNarrowed && !note.mentions.some((mention) => mention.isShown));
    note.isStale = true;
  }
  const shown = notes.filter((note) => !note.node.hidden).length;
  const all = `${notes.length.toLocaleString("en")} note${notes.length === 1 ? "" : "s"}`;
  byId("count").value = shown < notes.length ? `${shown.toLocaleString("en")} of ${all}` : all;
  fillSummary();
}

// Without the labels of any arrows.
function wordsOf(node) {
  const heading = Array.from(node.querySelector("header").children, (part) => `${part.textContent} `);
  const parts = [...node.querySelectorAll(".text:first-child")].flatMap((text) => [...text.childNodes]);
  const words = parts.filter((part) => !(part instanceof SVGElement)).map((part) => part.textContent);
  return [...heading, ...words].join("").toLowerCase();
}

function conceptRows() {
  const rows = new Map();
  for (const note of notes.filter((each) => each.hasWords)) {
    for (const { key, passes, mark, text, verdict, flags } of note.mentions) {
      if (!key || !passes) continue;
      if (!rows.has(key)) rows.set(key, { key, mark, name: concepts.get(key)?.name ?? key, counts: [0, 0, 0] });
      const row = rows.get(key);
      if (isComparison) {
        const isGold = text.dataset.side === "Gold";
        row.counts[isGold ? 0 : 1] += 1;
        row.counts[2] += isGold && verdict === "correct";
      } else {
        row.counts[0] += row.lastNote !== note;
        row.counts[1] += 1;
        row.counts[2] += flags.includes("affirmed");
        row.lastNote = note;
      }
    }
  }
  const weight = ({ counts }) => (isComparison ? Math.max(counts[0], counts[1]) : counts[0]);
  return [...rows.values()].sort((one, other) => weight(other) - weight(one) || other.counts[1] - one.counts[1]);
}

function fillSummary() {
  const words = byId("concept-search").value.trim().toLowerCase();
  const rows = conceptRows().filter(({ key, name }) => `${name} ${key}`.toLowerCase().includes(words));
  const lines = rows.slice(0, MAX_ROWS).map(({ key, name, mark, counts }) => {
    const properties = { value: key, title: spaced(name, name !== key && `(${key})`), ariaPressed: key === chosenConcept };
    const cells = [element("button", properties, dot(mark.classList[0]), name), ...counts.map((n) => n.toLocaleString("en"))];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
  byId("summary").tBodies[0].replaceChildren(...lines);
  const rest = rows.length - MAX_ROWS;
  byId("more").textContent = rest > 0 ? `${rest.toLocaleString("en")} more; type above to find them.` : "";
}
