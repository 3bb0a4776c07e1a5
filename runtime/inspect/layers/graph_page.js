// The page around the drawing of graph_boxes.js: zoom, search, and the details of the chosen part.

const MARGIN = 32;
const OUTLINE_BOXES = 24;
const MOST_ROWS = 100;

const canvas = svg('svg', {});
const stage = html('main', {}, canvas);
const panel = html('aside', {});
const matchCount = html('output', {});
let zoom = 1;
let chosen = null;

function resize() {
  const {width, height} = boxOf(data.root);
  canvas.setAttribute('viewBox', `${- MARGIN} 0 ${width + 2 * MARGIN} ${height + MARGIN}`);
  canvas.setAttribute('width', (width + 2 * MARGIN) * zoom);
  canvas.setAttribute('height', (height + MARGIN) * zoom);
}

function redraw() {
  const arrow = svg('marker', {
    id: 'arrow',
    viewBox: '0 0 8 8',
    refX: 8,
    refY: 4,
    markerWidth: 7,
    markerHeight: 7,
    markerUnits: 'userSpaceOnUse',
    orient: 'auto'
  },
    svg('path', {d: 'M0 0L8 4L0 8z'}));
  drawnEdges = [];
  canvas.replaceChildren(arrow, drawMembers(data.root));
  resize();
}

// Keeps the point under `x`, `y` of the window where it is.
function setZoom(factor, x = stage.clientWidth / 2, y = innerHeight / 2) {
  const before = canvas.getBoundingClientRect();
  zoom = Math.min(Math.max(factor, 0.05), 3);
  resize();
  const after = canvas.getBoundingClientRect();
  stage.scrollBy(after.left + ((x - before.left) * after.width) / before.width - x,
    after.top + ((y - before.top) * after.height) / before.height - y);
}

function highlight() {
  canvas.querySelector('.chosen')?.classList.remove('chosen');
  chosen?.element.classList.add('chosen');
  const reads = new Set(chosen ? opsIn(chosen).flatMap((op) => op.reads) : []);
  for (const {group, edge, path} of drawnEdges) {
    const leadsThere = (tensor) =>
      reads.has(tensor) && (!edge.to.part || holds(edge.to.part, chosen));
    const isLit = chosen !== null && !holds(chosen, group) &&
      edge.tensors.some((tensor) => holds(chosen, sourceOf(tensor)) || leadsThere(tensor));
    path.classList.toggle('lit', isLit);
  }
}

function table(heading, rows) {
  if (rows.length === 0) return [];
  const row = (cells) => html('tr', {}, cells.map((cell) => html('td', {}, cell)));
  const shown = rows.slice(0, MOST_ROWS);
  if (rows.length > MOST_ROWS) shown.push([`and ${rows.length - MOST_ROWS} more`]);
  return [html('h3', {}, heading), html('table', {}, shown.map(row))];
}

// The end of a long path, which shows whole under the pointer.
function tailOf(path) {
  const names = path.split('/');
  return html('span', {title: path}, names.length > 3 ? `…/${names.slice(-3).join('/')}` : path);
}

const linkTo = (part) =>
  html('button', {class: 'link', click: () => choose(part)}, tailOf(part.path || part.label));

function factsOf(part) {
  const isRoot = part === data.root;
  const withShare = (key, text) => {
    const percent = 100 * part[key] / data.root[key];
    return !isRoot && Number.isFinite(percent) ? `${text} (${percent.toFixed(1)}%)` : text;
  };
  const facts = {
    name: part.name ?? part.path,
    function: part.function,
    kind: part.about,
    result: !isRoot && part.result,
    parameters: part.parameters && withShare('parameters', part.parameters.toLocaleString('en')),
    FLOPs: part.flops === null ? 'unknown' : part.flops && withShare('flops', rounded(part.flops)),
    loops: isRoot && data.hasOpenLoop && 'One of unknown length counts once.',
  };
  const row = ([name, value]) => html('tr', {}, html('th', {}, name), html('td', {}, value));
  return html('table', {}, Object.entries(facts).filter(([, value]) => value).map(row));
}

function endsOfModel(kind) {
  return data.root.parts.filter((end) => end.kind === kind).map((end) => [linkTo(end), end.result]);
}

function inputRows(part) {
  if (part === data.root) return endsOfModel('input');
  const reads = [...new Set(opsIn(part).flatMap((op) => op.reads))];
  const typeOf = (tensor) => sourceOf(tensor).outputs[tensor.split(':')[1]];
  const outer = reads.filter((tensor) => !holds(part, sourceOf(tensor)));
  return outer.map((tensor) => [linkTo(sourceOf(tensor)), typeOf(tensor)]);
}

function outputRows(part) {
  if (part === data.root) return endsOfModel('output');
  return part.outputs?.length > 1 ? part.outputs.map((type, i) => [`${i}`, type]) : [];
}

function weightRows(part) {
  if (part.parts && !part.isLayer) return [];
  return opsIn(part).flatMap((op) => op.weights ?? []).map(([name, type]) => [tailOf(name), type]);
}

function costliestRows(part) {
  const isCostlyLayer = (inner) => inner.isLayer && !inner.parent.isLayer && inner.flops > 0;
  const layers = allParts.slice(part.id + 1, part.end).filter(isCostlyLayer);
  layers.sort((a, b) => b.flops - a.flops);
  return layers.slice(0, 8).map((layer) => [linkTo(layer), rounded(layer.flops)]);
}

function showDetails(part) {
  panel.replaceChildren(
    html('h2', {}, part === data.root ? 'The model' : part.label),
    factsOf(part),
    ...table('Inputs', inputRows(part)),
    ...table('Outputs', outputRows(part)),
    ...table('Weights', weightRows(part)),
    ...table('Attrs', part.attrs ?? []),
    ...table('Most FLOPs', costliestRows(part)),
  );
}

// The group stays where it is on the screen. A repeat opens with its first turn.
function toggle(group) {
  const before = group.element.getBoundingClientRect();
  setOpen(group, !group.isOpen);
  const [first, second] = group.parts;
  const showsTurn = group.isOpen && group.kind === 'repeat' && second.kind === 'repeat';
  if (showsTurn && first.parts && !first.isLayer) setOpen(first, true);
  redraw();
  const after = group.element.getBoundingClientRect();
  const middle = (box) => box.left + box.width / 2;
  stage.scrollBy(middle(after) - middle(before), after.top - before.top);
  group.element.focus({preventScroll: true});
}

function reveal(part) {
  for (let group = part.parent; group; group = group.parent) setOpen(group, true);
  redraw();
  part.element.scrollIntoView({block: 'center', inline: 'center'});
}

// Shows the details of a part, or of the model for null.
function choose(part, {toggles = false} = {}) {
  chosen = part;
  if (toggles && part.parts) toggle(part);
  if (!toggles && part) reveal(part);
  highlight();
  showDetails(part ?? data.root);
}

function showOutline() {
  openOutline(data.root, OUTLINE_BOXES);
  for (const part of allParts) part.box = null;
  redraw();
  choose(null);
  data.root.parts[0].element.scrollIntoView({block: 'center', inline: 'center'});
}

// Enter goes from one match to the next.
function searchBox() {
  let matches = [];
  let next = 0;
  const input = ({target}) => {
    [matches, next] = [findParts(target.value), 0];
    matchCount.textContent = target.value ? `${matches.length} found` : '';
  };
  const keydown = ({key}) => {
    if (key !== 'Enter' || matches.length === 0) return;
    matchCount.textContent = `${next + 1} of ${matches.length}`;
    choose(matches[next]);
    next = (next + 1) % matches.length;
  };
  return html('input',
    {type: 'search', placeholder: 'Find a name or an op', 'aria-label': 'Find', input, keydown});
}

// Dragging moves the drawing, and is no click.
function followPointer() {
  let dragged = 0;
  stage.addEventListener('pointerdown', () => (dragged = 0));
  stage.addEventListener('pointermove', ({buttons, pointerType, movementX, movementY}) => {
    if (buttons !== 1 || pointerType !== 'mouse') return;
    dragged += Math.hypot(movementX, movementY);
    stage.scrollBy(-movementX, -movementY);
  });
  stage.addEventListener('click', (event) => dragged > 5 && event.stopPropagation(), true);
  const zoomByWheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    setZoom(zoom * Math.exp(-event.deltaY / 400), event.clientX, event.clientY);
  };
  stage.addEventListener('wheel', zoomByWheel, {passive: false});
}

function zoomToFit() {
  const {width, height} = boxOf(data.root);
  const across = stage.clientWidth / (width + 2 * MARGIN);
  setZoom(Math.min(1, across, stage.clientHeight / (height + MARGIN)));
}

function toolbar() {
  const button = (text, title, click) => html('button', {title, click}, text);
  return html('header', {}, [
    html('h1', {}, document.title),
    matchCount,
    searchBox(),
    button('Outline', 'Go back to the first view', showOutline),
    button('−', 'Zoom out', () => setZoom(zoom / 1.25)),
    button('+', 'Zoom in', () => setZoom(zoom * 1.25)),
    button('Fit', 'Show all that is open', zoomToFit),
  ]);
}

function legend() {
  const key = (tone, text) => html('span', {class: `key ${tone}`}, text);
  return html('footer', {}, [
    key('product', 'products and convolutions'),
    key('weights', 'other weights'),
    key('plain', 'no weights'),
    'Click a box to open it. The bar is its share of the FLOPs. ',
    'Drag to move, and hold Ctrl to zoom with the wheel.',
  ]);
}

function start() {
  document.body.append(toolbar(), stage, panel, legend());
  followPointer();
  document.addEventListener('keydown', (event) => event.key === 'Escape' && choose(null));
  indexParts(data.root, null);
  showOutline();
}

if (data.root) {
  start();
} else {
  document.body.append(html('p', {}, 'Nothing to draw: no tensor looks like an output.'));
}
