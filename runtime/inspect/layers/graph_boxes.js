// Draws the parts of graph_parts.js as boxes, with each open group laid out on its own. Names only
// ever become text nodes.

const PADDING = 14;
const HEADER = 30;
const FONT = 'system-ui, sans-serif';

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function')
      element.addEventListener(name, value);
    else
      element.setAttribute(name, value);
  }
  for (const child of children.flat())
    if (child) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

// Words.

function rounded(number) {
  let power = 0;
  for (; number >= 999.5 && power < 6; power++) number /= 1000;
  return `${Number(number.toPrecision(3))} ${' kMGTPE'[power]}`.trim();
}

const shortened = (text) => (text.length > 56 ? `${text.slice(0, 24)}…${text.slice(-31)}` : text);
const flopsText = (flops) =>
  (flops === null ? '? FLOPs' : `${rounded(flops)}${flops < 999.5 ? ' ' : ''}FLOPs`);
const titleOf = (part) =>
  shortened(part.label) + (part.kind === 'repeat' ? `  × ${part.turns}` : '');

function figuresOf(part) {
  const parameters = part.parameters > 0 && `${rounded(part.parameters)} parameters`;
  return [parameters, part.flops !== 0 && flopsText(part.flops)].filter(Boolean).join(' · ');
}

function linesOf(part) {
  if (part.kind === 'input' || part.kind === 'output')
    return [titleOf(part), shortened(part.result)];
  const result = part.result.replace(/^float32 (?=\[)/, '');
  const repeatsLabel = part.kind === 'repeat' || part.about === part.label;
  return [
    titleOf(part), shortened(repeatsLabel ? result : `${part.about} · ${result}`), figuresOf(part)
  ].filter(Boolean);
}

const ruler = document.createElement('canvas').getContext('2d');
function textWidth(text, isTitle) {
  ruler.font = `${isTitle ? '600 13px' : '11px'} ${FONT}`;
  return ruler.measureText(text).width;
}

// Layout. A part's box is kept until it, or something in it, opens or closes.

function closedBox(part) {
  const lines = linesOf(part);
  const width =
    largest(lines.map((line, i) => textWidth(line, i === 0) + (i === 0 && part.parts ? 28 : 0)));
  return {
    lines,
    width: Math.max(width + 2 * PADDING, 88),
    height: 12 + 15 * lines.length + (part.flops > 0 ? 3 : 0)
  };
}

// Tensors cross the frame at ports: `entries` and `exits` have their offsets from its middle.
function openBox(group) {
  const members = new Map(group.parts.map(
    (part) => [part, {part, width: boxOf(part).width, height: boxOf(part).height}]));
  const ports = {top: new Map(), bottom: new Map()};
  const portOf = (pin, tensor) => {
    if (!ports[pin].has(tensor)) ports[pin].set(tensor, {pin, width: 0, height: 0});
    return ports[pin].get(tensor);
  };
  const edges = new Map();
  for (const {tensor, from, to} of linksOf(group)) {
    const bundle = from && !from.isOpen ? `part ${from.id}` : tensor;
    const key = `${bundle} ${to?.id} ${to && !to.isOpen ? '' : tensor}`;
    if (!edges.has(key)) {
      edges.set(key, {
        bundle,
        tensors: [],
        from: from ? members.get(from) : portOf('top', tensor),
        to: to ? members.get(to) : portOf('bottom', tensor),
        fromX: from?.isOpen ? boxOf(from).exits.get(tensor) : 0,
        toX: to?.isOpen ? boxOf(to).entries.get(tensor) : 0,
      });
    }
    edges.get(key).tensors.push(tensor);
  }
  const size = layOut(
    [...ports.top.values(), ...members.values(), ...ports.bottom.values()], [...edges.values()]);
  const heading = textWidth(titleOf(group), true) + textWidth(figuresOf(group)) + 34;
  const width = Math.max(size.width, group.parent ? heading : 0) + 2 * PADDING;
  const top = ports.top.size > 0 ? HEADER - 8 : HEADER + 6;
  const offsets = (pin) =>
    new Map([...ports[pin]].map(([tensor, port]) => [tensor, port.x - size.width / 2]));
  return {
    width,
    height: top + size.height + (ports.bottom.size > 0 ? 0 : PADDING),
    left: (width - size.width) / 2,
    top,
    members,
    edges: [...edges.values()],
    entries: offsets('top'),
    exits: offsets('bottom'),
  };
}

function boxOf(part) {
  part.box ??= part.isOpen ? openBox(part) : closedBox(part);
  return part.box;
}

function setOpen(group, isOpen) {
  group.isOpen = isOpen;
  for (let part = group; part; part = part.parent) part.box = null;
}

// Drawing.

// Edges that end at one closed box arrive side by side, in the order in which they come.
function spreadArrivals(edges) {
  const arrivals = new Map();
  for (const edge of edges) {
    if (edge.isBack || !edge.to.part || edge.to.part.isOpen) continue;
    if (!arrivals.has(edge.to)) arrivals.set(edge.to, []);
    arrivals.get(edge.to).push(edge);
  }
  for (const [box, group] of arrivals) {
    const start = (edge) => edge.runs.at(-2)[0];
    const straight = group.sort((a, b) => start(a) - start(b))
                       .findIndex((edge) => Math.abs(start(edge) - box.x) < 1);
    const step = Math.min(22, (box.width / 2 - 10) / group.length);
    const middle = straight >= 0 ? straight : (group.length - 1) / 2;
    group.forEach((edge, i) => (edge.runs.at(-1)[0] = box.x + (i - middle) * step));
  }
}

function pathOf(edge, frame) {
  const {from, to} = edge;
  if (edge.isBack) {
    const [x, y] = [from.x + edge.fromX, from.y + from.height];
    const side = Math.max(from.x + from.width / 2, to.x + to.width / 2) + 10;
    return `M${x} ${y}v8H${side}V${to.y - 12}H${to.x + edge.toX}v12`;
  }
  const [[x, top, bottom], ...rest] = edge.runs;
  let path = `M${x} ${from.pin ? -frame.top : top}V${bottom}`;
  let [lastX, lastY] = [x, bottom];
  for (const [nextX, nextTop, nextBottom] of rest) {
    const end = nextTop - (nextTop === nextBottom ? 6 : 0);
    const bend = (lastY + end) / 2;
    path += `C${lastX} ${bend} ${nextX} ${bend} ${nextX} ${end}V${nextBottom}`;
    [lastX, lastY] = [nextX, nextBottom];
  }
  return path;
}

let drawnEdges = [];

function drawMembers(group) {
  const frame = boxOf(group);
  spreadArrivals(frame.edges);
  const paths = frame.edges.map((edge) => {
    const ends = edge.to.part && !edge.to.part.isOpen;
    const path = svg('path',
      {class: `edge${ends ? ' ends' : ''}${edge.isBack ? ' back' : ''}`, d: pathOf(edge, frame)});
    drawnEdges.push({group, edge, path});
    return path;
  });
  const boxes = [...frame.members.values()].map(
    ({part, x, y, width}) => svg('g', {transform: `translate(${x - width / 2} ${y})`},
      part.isOpen ? drawOpen(part) : drawClosed(part)));
  return svg('g', {transform: `translate(${frame.left} ${frame.top})`}, paths, boxes);
}

// What a click, or Enter, acts on.
function handle(part, className, ...children) {
  const activate = () => choose(part, {toggles: true});
  const keydown = (event) => event.key === 'Enter' && activate();
  const attributes = {class: className, tabindex: 0, role: 'button', click: activate, keydown};
  if (part.parts) attributes['aria-expanded'] = Boolean(part.isOpen);
  part.element = svg('g', attributes, svg('title', {}, part.path || part.label), ...children);
  return part.element;
}

function toneOf(part) {
  if (part.kind === 'input' || part.kind === 'output') return 'end';
  if (part.flops !== 0) return 'product';
  return part.parameters > 0 ? 'weights' : 'plain';
}

function drawClosed(part) {
  const {lines, width, height} = boxOf(part);
  const rx = toneOf(part) === 'end' ? height / 2 : 6;
  const shifts = part.kind === 'repeat' ? [8, 4, 0] : [0];
  const share = part.flops / data.root.flops;
  return handle(part, `box ${toneOf(part)}`,
    shifts.map((shift) => svg('rect', {x: shift, y: shift, width, height, rx})),
    share > 0 && Number.isFinite(share) &&
      svg('line',
        {class: 'share', x1: 6, x2: 6 + share * (width - 12), y1: height - 3, y2: height - 3}),
    lines.map((line, i) => svg(
                'text', {class: i === 0 ? 'title' : 'note', x: width / 2, y: 18 + 15 * i}, line)),
    part.parts && svg('text', {class: 'sign', x: 12, y: 18}, '+'));
}

function drawOpen(group) {
  const {width, height} = boxOf(group);
  return [
    svg('rect', {
      class: `frame ${group.function ? 'function' : group.kind} ${group.depth % 2 ? 'odd' : ''}`,
      width,
      height,
      rx: 8
    }),
    drawMembers(group),
    handle(group, 'heading', svg('rect', {width, height: HEADER - 4, rx: 8}),
      svg('text', {class: 'sign', x: 12, y: 18}, '−'),
      svg('text', {class: 'title', x: 24, y: 18}, titleOf(group)),
      svg('text', {class: 'note', x: width - 10, y: 18}, figuresOf(group))),
  ];
}
