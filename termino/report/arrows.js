// Relation arrows. Each runs in a lane above its line; one that changes line leaves and returns by the margins.
const LANE = 12; // pixels, as in page.css
const MAX_LANES = 6;
const MARGIN = 6;
const LETTER = 5.2; // about the width of one in a label

function shape(tag, attributes, parent) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

function relationsOf(text) {
  if (!text.relations) {
    const marks = new Map([...text.querySelectorAll("mark[data-type]")].map((mark) => [mark.dataset.id, mark]));
    text.relations = JSON.parse(text.dataset.relations)
      .map(([type, from, to, verdict]) => ({ type, verdict, from: marks.get(from), to: marks.get(to) }))
      .filter(({ from, to }) => from && to);
  }
  return text.relations;
}

function outermost(mark) {
  return mark.parentElement.matches("mark") ? outermost(mark.parentElement) : mark;
}

// Leaves out links within one mention, and those that repeat another between the same outer mentions.
function mainRelations(relations) {
  const nested = ({ from, to }) => (outermost(from) !== from) + (outermost(to) !== to);
  const chosen = new Map();
  for (const relation of [...relations].sort((one, other) => nested(one) - nested(other))) {
    const ends = [outermost(relation.from).dataset.id, outermost(relation.to).dataset.id];
    const key = JSON.stringify([relation.type, ...ends]);
    if (ends[0] !== ends[1] && !chosen.has(key)) chosen.set(key, relation);
  }
  return [...chosen.values()];
}

function place(mark, frame) {
  const box = mark.getClientRects()[0];
  return { x: box.left + box.width / 2 - frame.left, y: box.top + box.height / 2 - frame.top, width: box.width };
}

// The level stretches of an arrow: one, or two if its ends are on different lines.
function stretchesOf(relation, frame) {
  const [from, to] = [place(relation.from, frame), place(relation.to, frame)];
  const sameLine = Math.abs(from.y - to.y) < LANE;
  const forward = sameLine ? from.x < to.x : from.y < to.y;
  const aside = (end) => (forward ? 1 : -1) * Math.min(end.width / 4, 8); // so that arrows in and out do not meet
  const [start, end] = [from.x + aside(from), to.x - aside(to)];
  if (sameLine) return [{ mark: relation.from, y: from.y, start, end }];
  const [exit, entry] = forward ? [frame.width - MARGIN, MARGIN] : [MARGIN, frame.width - MARGIN];
  return [
    { mark: relation.from, y: from.y, start, end: exit },
    { mark: relation.to, y: to.y, start: entry, end },
  ];
}

const lengthOf = (stretch) => Math.abs(stretch.end - stretch.start);

// Shorter stretches take lower lanes.
function assignLanes(stretches) {
  const lines = [];
  for (const stretch of stretches.sort((one, other) => one.y - other.y)) {
    if (!lines.length || stretch.y - lines.at(-1)[0].y >= LANE) lines.push([]);
    lines.at(-1).push(stretch);
  }
  for (const line of lines) {
    const lanes = Array.from({ length: MAX_LANES }, () => []);
    for (const stretch of line.sort((one, other) => lengthOf(one) - lengthOf(other))) {
      const middle = (stretch.start + stretch.end) / 2;
      const reach = Math.max(lengthOf(stretch), (stretch.label?.length ?? 0) * LETTER) / 2 + 1;
      const free = lanes.findIndex((lane) => lane.every((other) => Math.abs(other.middle - middle) > other.reach + reach));
      stretch.lane = free < 0 ? MAX_LANES : free + 1;
      lanes[stretch.lane - 1].push({ middle, reach });
    }
    const used = Math.max(...line.map((stretch) => stretch.lane));
    for (const { mark } of line) mark.style.setProperty("--lanes", used);
  }
}

function drawArrow({ relation, stretches, isMinor }, svg) {
  const isMistake = relation.verdict && relation.verdict !== "correct";
  const group = shape("g", { class: isMistake ? "mistake" : isMinor ? "minor" : "" }, svg);
  relation.arrow = group;
  for (const stretch of stretches) {
    const { start, end, label } = stretch;
    const foot = stretch.y - 12;
    const top = foot - stretch.lane * LANE + 1;
    const bend = Math.sign(end - start) * Math.min(5, lengthOf(stretch) / 2);
    const [isFirst, isLast] = [stretch === stretches[0], stretch === stretches.at(-1)];
    const rise = isFirst ? `M${start} ${foot}V${top + 5}Q${start} ${top} ${start + bend} ${top}` : `M${start} ${top}`;
    const fall = isLast ? `H${end - bend}Q${end} ${top} ${end} ${top + 5}V${foot}` : `H${end}`;
    shape("path", { d: rise + fall }, group);
    if (isLast) shape("path", { class: "head", d: `M${end} ${foot}l-2.5 -4.5h5z` }, group);
    const fitsInside = lengthOf(stretch) > (label?.length ?? 0) * LETTER + 12;
    if (label) shape("text", { x: (start + end) / 2, y: top + (fitsInside ? 3 : -3) }, group).textContent = label;
  }
}

function drawArrows(text, choice) {
  text.querySelector("svg")?.remove();
  for (const mark of text.querySelectorAll(".anchor")) mark.classList.remove("anchor");
  const shown = relationsOf(text).filter(({ from, to }) => !from.matches(".off") && !to.matches(".off"));
  const relations = choice === "all" ? shown : choice === "main" ? mainRelations(shown) : [];
  if (!relations.length) return;
  for (const { from, to } of relations) for (const mark of [from, to]) mark.classList.add("anchor");
  let frame = text.getBoundingClientRect();
  const arrows = relations.map((relation) => {
    const stretches = stretchesOf(relation, frame);
    const isMinor = relation.from.matches(".signal"); // the cue's own words say what such an arrow means
    if (!isMinor) stretches.reduce((one, other) => (lengthOf(one) < lengthOf(other) ? other : one)).label = relation.type;
    return { relation, stretches, isMinor };
  });
  const stretches = arrows.flatMap((arrow) => arrow.stretches);
  assignLanes(stretches);
  frame = text.getBoundingClientRect(); // the lanes have moved the lines apart
  for (const stretch of stretches) stretch.y = place(stretch.mark, frame).y;
  const svg = shape("svg", { "aria-hidden": true }, text);
  for (const arrow of arrows) drawArrow(arrow, svg);
}
