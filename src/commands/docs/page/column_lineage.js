// Shows column lineage: in a node's table of columns, and as a path in the lineage graph.

const MAX_LISTED_COLUMNS = 3;
const MAX_CONTEXT_NODES = 8;

const hasLineage = (column) => column.upstream?.length + column.downstream?.length > 0;
const buildPathRoute = ({ node, name }) => buildRoute("lineage", { focus: node.id, column: name });

/** Renders the direct neighbors of `column` in `direction`. A selected column lists up to 200. */
function renderColumnNeighbors(column, direction, isSelected) {
  const neighbors = column[direction] ?? [];
  const limit = isSelected ? 200 : MAX_LISTED_COLUMNS;
  const renderNeighbor = ({ node, name }) =>
    createHtml(
      "li",
      createHtml(
        "a",
        { href: buildNodeRoute(node, { column: name }) },
        createHtml("span", insertWordBreaks(`${node.title}.`)),
        insertWordBreaks(name),
      ),
    );
  const moreRoute = isSelected
    ? buildPathRoute(column)
    : buildNodeRoute(column.node ?? {}, { column: column.name });
  return (
    neighbors.length > 0 &&
    createHtml(
      `ul.neighbors.${direction}`,
      { "aria-label": `${capitalizeText(direction)} columns` },
      neighbors.slice(0, limit).map(renderNeighbor),
      neighbors.length > limit &&
        createHtml(
          "li",
          createHtml("a", { href: moreRoute }, `${formatNumber(neighbors.length - limit)} more`),
        ),
    )
  );
}

function renderColumnLineageCell(column, isSelected) {
  if (!hasLineage(column)) return null;
  const label = `Show the path of ${column.name} in the graph`;
  return createHtml(
    "div.column-lineage",
    createHtml(
      "div",
      renderColumnNeighbors(column, "upstream", isSelected),
      renderColumnNeighbors(column, "downstream", isSelected),
    ),
    createHtml(
      "a.path-link",
      { href: buildPathRoute(column), title: label, "aria-label": label },
      "Path",
    ),
  );
}

/** Says that the queries of `nodes` were not analysed, and so what is missing. */
function renderOpaqueNote(nodes, consequence) {
  const omittedCount = nodes.length - MAX_LISTED_COLUMNS;
  return (
    nodes.length > 0 &&
    createHtml(
      "p.note.opaque",
      "The SQL of ",
      nodes
        .slice(0, MAX_LISTED_COLUMNS)
        .map((node, index) => [index > 0 && ", ", renderNodeLink(node)]),
      omittedCount > 0 && ` and ${formatCount(omittedCount, "other node")}`,
      ` could not be analysed, so ${consequence}.`,
    )
  );
}

/** Returns the nodes of `path`, then those at which it may continue, then a few for context. */
function findPathNodes(path, focus, upstreamDepth, downstreamDepth) {
  const depths = [upstreamDepth, downstreamDepth].map((depth) => Math.min(1, depth));
  const neighbors = findRelatedNodes(focus, ...depths);
  const context = neighbors.filter((node) => !path.columnsByNode.has(node));
  return [
    ...new Set([
      ...path.columnsByNode.keys(),
      ...(downstreamDepth > 0 ? findOpaqueNodes(path) : []),
      ...context.slice(0, MAX_CONTEXT_NODES),
    ]),
  ];
}

/** Returns `graph` with the `columns` of `path` on its boxes, and the indexes of `pathEdges`. */
function highlightColumnPath(graph, path) {
  const indexes = new Map(graph.boxes.map((box, index) => [box.node, index]));
  const edges = [...graph.edges];
  const edgeIndexes = new Map(edges.map((edge, index) => [String(edge), index]));
  const pathEdges = new Set();
  for (const [from, to] of path.edges) {
    if (from === to || !indexes.has(from) || !indexes.has(to)) continue;
    const edge = [indexes.get(from), indexes.get(to)];
    // Lineage may pass through an ephemeral model, and so join nodes that have no edge.
    if (!edgeIndexes.has(String(edge))) edgeIndexes.set(String(edge), edges.push(edge) - 1);
    pathEdges.add(edgeIndexes.get(String(edge)));
  }
  const boxes = graph.boxes.map((box) => {
    const columns = path.columnsByNode.get(box.node);
    const names = columns?.map((column) => column.name);
    return {
      ...box,
      columns,
      detail: names ? formatColumnNames(names) : box.detail,
      tooltip: names && `${box.title}: ${names.join(", ")}`,
      problem: box.node.isOpaque ? "not analysed" : box.problem,
    };
  });
  return { ...graph, boxes, edges, pathEdges };
}

function formatColumnNames(names) {
  const text = names.slice(0, 2).map((name) => truncateMiddle(name, 30));
  return text.join(", ") + (names.length > 2 ? ` +${formatNumber(names.length - 2)}` : "");
}

const formatPathSummary = ({ upstream, downstream }) =>
  `${formatCount(upstream.size, "upstream column")} and ${formatCount(downstream.size, "downstream column")}. `;

/** Renders the list that chooses the column whose path is highlighted. */
function renderColumnSelect(node, selected) {
  const columns = node.columns.filter((column) => column.node);
  const options = [["", "none"], ...columns.map(({ name }) => [name, name])];
  const selectColumn = (name) => (location.hash = buildUpdatedRoute({ column: name || null }));
  return columns.length > 0 && renderSelect("Column", options, selected?.name ?? "", selectColumn);
}
