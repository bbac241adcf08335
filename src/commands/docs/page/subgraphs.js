// Builds lineage graphs. A graph of thousands of nodes is unreadable, so each is a subset or a
// summary of the project: `{boxes, edges, omitted}`, where an edge is a pair of indexes into
// `boxes`. `isDense` is set if the graph has too many edges to show at once.

const MAX_DIRECTORY_COUNT = 120;

function buildNodeBox(node, shown) {
  const countUndrawn = (neighbors) => neighbors.filter((neighbor) => !shown.has(neighbor)).length;
  const failedTestCount = node.tests.filter(hasFailed).length;
  const failed = hasFailed(node)
    ? "failed"
    : failedTestCount && formatCount(failedTestCount, "failed test");
  return {
    node,
    title: node.title,
    detail: node.strategy ? `incremental · ${node.strategy}` : getKindLabel(node),
    category: getCategory(node),
    color: node.docs?.node_color,
    problem: failed || (node.history?.stale && "stale"),
    undrawnParentCount: countUndrawn(node.parents),
    undrawnChildCount: countUndrawn(node.children),
  };
}

/** Returns a graph of the first `limit` of `nodes` and the edges between them. */
function buildNodeGraph(nodes, limit) {
  const indexes = new Map(nodes.slice(0, limit).map((node, index) => [node, index]));
  const shown = [...indexes.keys()];
  return {
    boxes: shown.map((node) => buildNodeBox(node, indexes)),
    edges: shown.flatMap((node) =>
      node.parents
        .filter((parent) => indexes.has(parent))
        .map((parent) => [indexes.get(parent), indexes.get(node)]),
    ),
    omitted: nodes.length - shown.length,
  };
}

/** Returns `focus` with its ancestors and descendants up to the two depths, nearest first. */
function findRelatedNodes(focus, upstreamDepth, downstreamDepth) {
  const visited = new Set([focus]);
  const visitNeighbors = (nodes, direction) =>
    nodes
      .flatMap((node) => node[direction])
      .filter((node) => !visited.has(node) && visited.add(node));
  let [upstream, downstream] = [[focus], [focus]];
  for (let depth = 1; upstream.length + downstream.length > 0; depth += 1) {
    upstream = depth <= upstreamDepth ? visitNeighbors(upstream, "parents") : [];
    downstream = depth <= downstreamDepth ? visitNeighbors(downstream, "children") : [];
  }
  return [...visited];
}

const getDirectoryPath = (node, depth = Infinity) => getDirectories(node).slice(0, depth).join("/");
const findNodesInDirectory = (path) =>
  lineageNodes.filter((node) => !path || `${getDirectoryPath(node)}/`.startsWith(`${path}/`));

/**
 * Returns a graph with one box per directory, at the greatest depth that has at most
 * `MAX_DIRECTORY_COUNT` directories. Returns null if there is no such depth, or only one directory.
 */
function buildDirectoryGraph(nodes, parentDirectory = "") {
  const maxDepth = findMaximum(nodes, (node) => getDirectories(node).length);
  let groups;
  for (let depth = maxDepth; depth > 0 && !(groups?.size <= MAX_DIRECTORY_COUNT); depth -= 1) {
    const unsorted = groupBy(nodes, (node) => getDirectoryPath(node, depth));
    groups = new Map([...unsorted].sort(([a], [b]) => compareNaturally(a, b)));
  }
  if (!groups || groups.size < 2 || groups.size > MAX_DIRECTORY_COUNT) return null;

  const indexes = new Map(
    [...groups.values()].flatMap((members, index) => members.map((node) => [node, index])),
  );
  const edges = new Map();
  for (const [node, to] of indexes) {
    for (const from of node.parents.map((parent) => indexes.get(parent))) {
      if (from !== undefined && from !== to) edges.set(`${from} ${to}`, [from, to]);
    }
  }
  const buildDirectoryBox = ([path, members]) => {
    const failed = members.filter((node) => [node, ...node.tests].some(hasFailed));
    const isUniform = members.every((node) => node.kind === members[0].kind);
    return {
      directory: path,
      title: `${path.slice(parentDirectory.length).replace(/^\//, "") || "."}/`,
      detail: formatCount(members.length, isUniform ? replaceUnderscores(members[0].kind) : "node"),
      category: isUniform ? members[0].kind : "model",
      problem: failed.length > 0 && `${formatNumber(failed.length)} failing`,
    };
  };
  const isDense = edges.size > 12 && edges.size > 3 * groups.size;
  return {
    boxes: [...groups].map(buildDirectoryBox),
    edges: [...edges.values()],
    omitted: 0,
    isDense,
  };
}
