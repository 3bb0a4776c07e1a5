// Lays a directed graph out from top to bottom, in Sugiyama's steps: ranks, an order within each
// rank, and positions.
//
// A vertex has a `width` and a `height`, and may have `pin` 'top' or 'bottom'. An edge has `from`
// and `to`, and their offsets from the middles of those, `fromX` and `toX`. Edges of one `bundle`
// start at one point and share a trunk. layOut gives each vertex the `x` of its middle and the `y`
// of its top, and each edge the `runs` that it goes straight down, as [x, top, bottom]. One that
// closes a cycle gets `isBack` instead.

const RANK_GAP = 26;
const BOX_GAP = 22;
const LINE_GAP = 12;

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

// A cycle is cut before its earliest vertex.
function sortTopologically(vertices, edges) {
  for (const vertex of vertices) Object.assign(vertex, {ins: [], outs: [], isSorted: false});
  for (const edge of edges) {
    edge.from.outs.push(edge);
    edge.to.ins.push(edge);
  }
  const waiting = new Map(vertices.map((vertex) => [vertex, vertex.ins.length]));
  const ready = vertices.filter((vertex) => vertex.ins.length === 0);
  const sorted = [];
  while (sorted.length < vertices.length) {
    const vertex = ready.pop() ?? vertices.find((other) => !other.isSorted);
    vertex.isSorted = true;
    sorted.push(vertex);
    for (const edge of vertex.outs) {
      edge.isBack = edge.to.isSorted;
      waiting.set(edge.to, waiting.get(edge.to) - 1);
      if (!edge.isBack && waiting.get(edge.to) === 0) ready.push(edge.to);
    }
  }
  for (const vertex of vertices) {
    vertex.ins = vertex.ins.filter((edge) => !edge.isBack);
    vertex.outs = vertex.outs.filter((edge) => !edge.isBack);
  }
  return sorted;
}

// Each vertex goes as high as it can, and then down to its first reader if that shortens edges.
function assignRanks(sorted) {
  const first = sorted.some((vertex) => vertex.pin === 'top') ? 1 : 0;
  for (const vertex of sorted) {
    const below = largest(vertex.ins.map((edge) => edge.from.rank + 1));
    vertex.rank = vertex.pin === 'top' ? 0 : Math.max(first, below);
  }
  const last = largest(sorted.map((vertex) => vertex.rank + (vertex.pin === 'bottom' ? 0 : 1)));
  for (const vertex of [...sorted].reverse()) {
    if (vertex.pin === 'bottom') vertex.rank = last;
    if (vertex.pin || vertex.outs.length <= vertex.ins.length) continue;
    vertex.rank = Math.min(...vertex.outs.map((edge) => edge.to.rank)) - 1;
  }
}

// Gives a long edge a waypoint in each rank that it crosses, so that all links join neighbours.
function fillRanks(vertices, edges) {
  const ranks = Array.from({length: largest(vertices.map((vertex) => vertex.rank)) + 1}, () => []);
  const add = (vertex) => {
    ranks[vertex.rank].push(Object.assign(vertex, {above: [], below: []}));
    return vertex;
  };
  const link = (upper, upperX, lower, lowerX) => {
    const joint = {upper, upperX, lower, lowerX};
    upper.below.push(joint);
    lower.above.push(joint);
  };
  vertices.forEach(add);
  const trunks = new Map();
  for (const edge of edges.filter((each) => !each.isBack)) {
    if (!trunks.has(edge.bundle)) trunks.set(edge.bundle, []);
    const trunk = trunks.get(edge.bundle);
    const length = edge.to.rank - edge.from.rank - 1;
    const end = (count) => (count > 0 ? [trunk[count - 1], 0] : [edge.from, edge.fromX]);
    while (trunk.length < length) {
      const waypoint = add({isWaypoint: true, width: 0, rank: edge.from.rank + trunk.length + 1});
      link(...end(trunk.length), waypoint, 0);
      trunk.push(waypoint);
    }
    link(...end(length), edge.to, edge.toX);
    edge.waypoints = trunk.slice(0, length);
  }
  return ranks.filter((rank) => rank.length > 0);
}

// Sorts each rank by where its neighbours are, down and up in turn.
function reduceCrossings(ranks) {
  const number = (rank) => rank.forEach((vertex, place) => (vertex.place = place));
  const spot = (vertex, offset) => vertex.place + offset / (vertex.width + 1);
  ranks.forEach(number);
  for (const isDown of [true, false, true, false, true]) {
    for (const rank of isDown ? ranks : [...ranks].reverse()) {
      for (const vertex of rank) {
        const spots = isDown ? vertex.above.map((joint) => spot(joint.upper, joint.upperX))
                             : vertex.below.map((joint) => spot(joint.lower, joint.lowerX));
        vertex.pull = spots.length > 0 ? mean(spots) : null;
      }
      const pulled = rank.filter((vertex) => vertex.pull !== null)
                       .sort((a, b) => b.pull - a.pull || b.place - a.place);
      rank.forEach((vertex, place) => (rank[place] = vertex.pull === null ? vertex : pulled.pop()));
      number(rank);
    }
  }
}

// Joins vertices into straight columns that do not cross. Trunks come first, then the longest
// chains of boxes: so the main path of a residual block is one column, and its shortcut another.
function formColumns(ranks) {
  for (const vertex of ranks.flat().reverse()) {
    vertex.chain =
      vertex.isWaypoint ? 0 : 1 + largest(vertex.below.map((joint) => joint.lower.chain));
  }
  const columns = [];
  const sideways = (joints, joint, end) =>
    Math.abs(joint[end].place - mean(joints.map((other) => other[end].place)));
  for (const rank of ranks) {
    const candidates = rank.flatMap((vertex) => vertex.above);
    for (const joint of candidates) {
      const waypoints = [joint.upper, joint.lower].filter((end) => end.isWaypoint).length;
      joint.cost = [1, 2, 0][waypoints] * 1e6 +
        (joint.upper.pin ? joint.lower.above.indexOf(joint) * 1e3 : 0) - joint.lower.chain * 10 +
        sideways(joint.upper.below, joint, 'lower') + sideways(joint.lower.above, joint, 'upper');
    }
    const chosen = [];
    for (const joint of candidates.sort((a, b) => a.cost - b.cost)) {
      const isParallel = (other) =>
        (joint.upper.place - other.upper.place) * (joint.lower.place - other.lower.place) > 0;
      if (!chosen.every(isParallel)) continue;
      chosen.push(joint);
      joint.lower.column = joint.upper.column;
      joint.lower.offset = joint.upper.offset + joint.upperX - joint.lowerX;
    }
    for (const vertex of rank) {
      if (!vertex.column) {
        Object.assign(vertex, {column: {left: [], right: [], members: []}, offset: 0});
        columns.push(vertex.column);
      }
      vertex.column.members.push(vertex);
    }
  }
  return columns;
}

// Packs the columns, and then lets each slide towards those that it has links with.
function placeColumns(ranks, columns) {
  for (const rank of ranks) {
    for (let i = 1; i < rank.length; i++) {
      const [a, b] = [rank[i - 1], rank[i]];
      const gap = a.width > 0 || b.width > 0 ? BOX_GAP : LINE_GAP;
      const distance = a.offset + a.width / 2 + gap + b.width / 2 - b.offset;
      a.column.right.push([b.column, distance]);
      b.column.left.push([a.column, distance]);
    }
  }
  for (const column of columns) column.waiting = column.left.length;
  const sorted = columns.filter((column) => column.waiting === 0);
  const lowest = (column) =>
    column.left.reduce((x, [other, gap]) => Math.max(x, other.x + gap), -Infinity);
  const highest = (column) =>
    column.right.reduce((x, [other, gap]) => Math.min(x, other.x - gap), Infinity);
  for (const column of sorted) {
    column.x = Math.max(0, lowest(column));
    for (const [other] of column.right)
      if (--other.waiting === 0) sorted.push(other);
  }
  const at = (vertex, offset) => vertex.column.x + vertex.offset + offset;
  for (let round = 0; round < 12; round++) {
    for (const column of sorted.reverse()) {
      const pulls =
        column.members
          .flatMap((vertex) => [...vertex.above.map((joint) => at(joint.upper, joint.upperX) -
                                    at(vertex, joint.lowerX)),
                     ...vertex.below.map(
                       (joint) => at(joint.lower, joint.lowerX) - at(vertex, joint.upperX)),
      ]).filter((pull) => Math.abs(pull) > 0.5);
      if (pulls.length === 0) continue;
      column.x = Math.min(Math.max(column.x + mean(pulls), lowest(column)), highest(column));
    }
  }
  for (const vertex of ranks.flat()) vertex.x = at(vertex, 0);
}

// Returns the `width` and `height` of the drawing, which starts at 0, 0.
function layOut(vertices, edges) {
  assignRanks(sortTopologically(vertices, edges));
  const ranks = fillRanks(vertices, edges);
  reduceCrossings(ranks);
  placeColumns(ranks, formColumns(ranks));

  const all = ranks.flat();
  const left = all.reduce((x, vertex) => Math.min(x, vertex.x - vertex.width / 2), Infinity);
  for (const vertex of all) vertex.x -= left;
  let bottom = 0;
  for (const rank of ranks) {
    // Links that go far sideways get more room to bend in.
    const reach = largest(
      rank.flatMap((vertex) => vertex.above.map(
                     (joint) => Math.abs(joint.upper.x + joint.upperX - vertex.x - joint.lowerX))));
    const top = rank === ranks[0] ? 0 : bottom + RANK_GAP + Math.min(reach / 12, RANK_GAP);
    bottom = top + largest(rank.map((vertex) => vertex.height ?? 0));
    for (const vertex of rank) Object.assign(vertex, {y: top, rankBottom: bottom});
  }
  for (const edge of edges.filter((each) => !each.isBack)) {
    const {from, to} = edge;
    edge.runs = [
      [from.x + edge.fromX, from.y + from.height, from.rankBottom],
      ...edge.waypoints.map((waypoint) => [waypoint.x, waypoint.y, waypoint.rankBottom]),
      [to.x + edge.toX, to.y, to.y],
    ];
  }
  return {width: largest(all.map((vertex) => vertex.x + vertex.width / 2)), height: bottom};
}
