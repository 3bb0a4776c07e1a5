// The tree of a model's parts, and the tensors that pass between them.
//
// `data.root` is a part, or null. Each has a `kind`, `label`, `path`, `about`, `result`,
// `parameters` and `flops`, which is null where unknown. A group has `parts`, and a repeat `turns`.
// An op has its number `op`, a `name`, `inputs` as [op, output], `outputs`, `weights` as [name,
// type], and `attrs` as [name, value].

const allParts = [];  // Each before its own, so that those of a group are a range.
const partOfOp = [];
const readersOf = new Map();  // By tensor.

const tensorKey = ([op, output]) => `${op}:${output}`;
const sourceOf = (tensor) => partOfOp[parseInt(tensor, 10)];
const holds = (group, part) => group.id <= part.id && part.id < group.end;
const opsIn = (group) => allParts.slice(group.id, group.end).filter((part) => !part.parts);

function indexParts(part, parent) {
  Object.assign(part, {parent, id: allParts.length, depth: parent ? parent.depth + 1 : 0});
  allParts.push(part);
  part.parts?.forEach((inner) => indexParts(inner, part));
  part.end = allParts.length;
  if (part.parts) return;
  partOfOp[part.op] = part;
  part.reads = (part.inputs ?? []).map(tensorKey);
  for (const tensor of part.reads) {
    if (!readersOf.has(tensor)) readersOf.set(tensor, []);
    readersOf.get(tensor).push(part);
  }
}

// The one of the group's own parts that holds `part`; null for a part outside.
function memberHolding(group, part) {
  if (!holds(group, part)) return null;
  while (part.parent !== group) part = part.parent;
  return part;
}

// Each is a `tensor` that goes `from` one of the group's parts `to` another. Null is the outside.
function linksOf(group) {
  if (group.links) return group.links;
  const links = new Map();
  const add = (tensor, from, to) => {
    if (from !== to) links.set(`${tensor} ${to?.id}`, {tensor, from, to});
  };
  for (const op of opsIn(group)) {
    const member = memberHolding(group, op);
    for (const tensor of op.reads) add(tensor, memberHolding(group, sourceOf(tensor)), member);
    op.outputs.forEach((_, output) => {
      const tensor = tensorKey([op.op, output]);
      if (readersOf.get(tensor)?.some((reader) => !holds(group, reader))) add(tensor, member, null);
    });
  }
  group.links = [...links.values()];
  return group.links;
}

// Opens level after level, short of layers, while no more than this many boxes show. Of a repeat it
// opens the first turn.
function openOutline(root, mostBoxes) {
  const FEW = 5;
  for (const part of allParts) part.isOpen = false;
  let boxes = 1;
  for (let level = [root]; level.length > 0;) {
    const more = level.reduce((sum, group) => sum + group.parts.length - 1, 0);
    if (boxes + more > mostBoxes && boxes > FEW) break;
    boxes += more;
    for (const group of level) group.isOpen = true;
    level =
      level.flatMap((group) => (group.kind === 'repeat' ? group.parts.slice(0, 1) : group.parts))
        .filter((part) => part.parts && (!part.isLayer || boxes <= 3));
  }
}

// The outermost parts whose names have the text, or else the ops of that type.
function findParts(text) {
  const wanted = text.trim().toLowerCase();
  const found = [];
  for (const part of wanted === '' ? [] : allParts) {
    if (found.length > 0 && holds(found.at(-1), part)) continue;
    const name = part.kind === 'block' ? part.label : (part.name ?? part.path);
    const isOfType = part.kind === 'op' && part.about.toLowerCase() === wanted;
    if (isOfType || name.toLowerCase().includes(wanted)) found.push(part);
  }
  return found;
}
