// The card that describes a mention on hover or focus. Text only ever goes in as text.
const MAX_CODES = 6; // of one system
const byId = (id) => document.getElementById(id);
const concepts = new Map(JSON.parse(byId("concepts").textContent).map(([id, name, codes]) => [id, { name, codes }]));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dot = (colour) => element("span", { className: `dot ${colour}` });
const spaced = (...words) => words.filter(Boolean).join(" ");

function factsOf(mark, relations) {
  const data = mark.dataset;
  const listed = (codes) => codes.slice(0, MAX_CODES).join(", ") + (codes.length > MAX_CODES ? ", …" : "");
  const linked = ({ type, from, to, verdict }) => [
    type,
    spaced(from === mark ? `→ ${to.textContent}` : `← ${from.textContent}`, verdict && `(${verdict})`),
  ];
  const systems = Object.entries(concepts.get(data.concept)?.codes ?? {});
  return [
    ["Verdict", data.verdict],
    ["Type", data.type],
    ["Concept", data.concept],
    ...systems.filter((pair) => pair.join(":") !== data.concept).map(([system, codes]) => [system, listed(codes)]),
    ["Flags", data.flags?.replaceAll(" ", ", ")],
    ["Cue", data.cues],
    ["Value", spaced(data.value, data.unit)],
    ["Dose", spaced(data.dose, data.route, data.frequency)],
    ["Method", spaced(data.method, data.score && `(score ${data.score})`)],
    ["Part of", mark.parentElement.closest("mark")?.textContent],
    ...relations.map(linked),
  ].filter(([, value]) => value);
}

function showCard(target) {
  const card = byId("card");
  for (const lit of document.querySelectorAll(".lit")) {
    lit.classList.remove("lit");
    lit.removeAttribute("aria-describedby");
  }
  const piece = target?.closest?.("mark:not(.off)");
  card.hidden = !piece;
  if (!piece) return;
  const text = piece.closest(".text");
  const pieces = [...text.querySelectorAll(`mark[data-id="${CSS.escape(piece.dataset.id)}"]`)];
  const mark = pieces[0];
  const relations = relationsOf(text).filter(({ from, to }) => from === mark || to === mark);
  for (const lit of [...pieces, ...relations.flatMap(({ from, to, arrow }) => [from, to, arrow])]) lit?.classList.add("lit");
  piece.setAttribute("aria-describedby", "card");
  const name = concepts.get(mark.dataset.concept)?.name ?? mark.textContent;
  const rows = factsOf(mark, relations).flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
  card.replaceChildren(dot(mark.classList[0]), element("b", {}, name), element("dl", {}, ...rows));
  const box = piece.getBoundingClientRect();
  const fitsBelow = box.bottom + card.offsetHeight + 8 < innerHeight;
  card.style.top = `${fitsBelow ? box.bottom + 6 : Math.max(box.top - card.offsetHeight - 6, 0)}px`;
  card.style.left = `${Math.max(Math.min(box.left, innerWidth - card.offsetWidth - 20), 0)}px`;
}
