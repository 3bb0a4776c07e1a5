// Shows `data`, which is what `graphrun diff --json` prints.

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function draw(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function names({ a, b }) {
  return a && b && a !== b ? `${a} \u2192 ${b}` : (a ?? b);
}

function describe(tensor) {
  const iteration = tensor.iteration ? `, in iteration ${tensor.iteration}` : "";
  return `${names(tensor)}${tensor.op ? ` (${tensor.op})` : ""}${iteration}: ${tensor.detail}`;
}

function addTable(heading, columns, rows) {
  if (rows.length === 0) return;
  add(document.body, "h2", heading);
  const table = add(document.body, "table");
  const head = add(table, "tr");
  for (const column of columns) add(head, "th", column);
  for (const cells of rows) {
    const row = add(table, "tr");
    for (const cell of cells) add(row, "td", cell);
  }
}

function addChanges(heading, changes) {
  const rows = changes.map((change) => [change.kind, names(change), change.detail]);
  addTable(heading, ["kind", "where", "what"], rows);
}

// The axis is logarithmic, with a row for equal tensors below it and one for NaN above.
function addPlot(tensors) {
  const [width, height, left, top, bottom] = [1000, 340, 60, 14, 310];
  const powers = tensors.filter((t) => t.relative_error).map((t) => Math.log10(t.relative_error));
  const lowest = Math.max(Math.floor(powers.reduce((a, b) => Math.min(a, b), -7)), -18);
  const highest = Math.min(Math.ceil(powers.reduce((a, b) => Math.max(a, b), 0)), 6);
  const yOfPower = (power) => bottom - ((power - lowest + 1) * (bottom - top)) / (highest - lowest + 2);
  const xOf = (index) => left + 10 + ((width - left - 20) * index) / Math.max(tensors.length - 1, 1);
  const yOf = ({ relative_error: error }) => {
    if (error === null) return top;
    return error === 0 ? bottom : yOfPower(Math.min(Math.max(Math.log10(error), lowest), highest));
  };

  add(document.body, "h2", "The relative error along the graph");
  const svg = draw(document.body, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (let power = lowest - 1; power <= highest + 1; ++power) {
    const y = yOfPower(power);
    const label = power < lowest ? "equal" : power > highest ? "infinite" : `1e${power}`;
    draw(svg, "line", { class: "grid", x1: left, x2: width, y1: y, y2: y });
    draw(svg, "text", { x: left - 6, y: y + 4, "text-anchor": "end" }, label);
  }
  const caption = `${tensors.length} tensors, in the order of the run`;
  draw(svg, "text", { x: (left + width) / 2, y: height - 6, "text-anchor": "middle" }, caption);

  const legend = "Red is beyond the tolerance, and the ring is where they part. Point at a tensor for its name.";
  const pointed = add(document.body, "p", legend);
  pointed.className = "pointed";
  tensors.forEach((tensor, index) => {
    const place = { cx: xOf(index), cy: yOf(tensor) };
    if (tensor.b === data.first?.b) draw(svg, "circle", { ...place, class: "first", r: 9 });
    const dot = draw(svg, "circle", { ...place, class: tensor.agrees ? "agrees" : "differs", r: 3.5 });
    dot.addEventListener("pointerenter", () => (pointed.textContent = describe(tensor)));
  });
}

add(document.body, "h1", data.same ? "They are the same" : "They part ways");
for (const [letter, side] of [["A", data.a], ["B", data.b]]) {
  add(document.body, "div", `${letter}: ${side.label}${side.failure ? `, fails with ${side.failure}` : ""}`);
}
for (const input of data.made_up_inputs) add(document.body, "div", `Made up ${input}`);
if (data.first) add(add(document.body, "p"), "strong", describe(data.first));
if (data.tensors.length > 0) addPlot(data.tensors);
addChanges("Changes where they part", data.first?.causes ?? []);
addTable("Outputs", ["output", "difference"], data.outputs.map((out) => [names(out), out.detail]));
addChanges("All changes", data.changes);
