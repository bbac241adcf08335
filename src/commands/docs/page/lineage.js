// The lineage view of the project, a directory, one node's ancestors and descendants, or a column.

const INITIAL_NODE_LIMIT = 120;
const DEPTHS = ["0", "1", "2", "3", "5", "all"];
const parseDepth = (text) => (text === "all" ? Infinity : Number(text));

const renderCategoryLegend = (graph) =>
  renderLegend(
    [...new Set(graph.boxes.map((box) => box.category))].map((name) => [
      name,
      replaceUnderscores(name),
    ]),
  );

/** Returns `{graph, nodes}` for the directory named by `folder`, or for the whole project. */
function buildDirectoryLineage(parameters, limit) {
  const nodes = findNodesInDirectory(parameters.folder);
  const isSummarized = !parameters.limit && nodes.length > limit;
  const summary = isSummarized && buildDirectoryGraph(nodes, parameters.folder);
  if (nodes.length <= limit) nodes.sort((a, b) => compareNaturally(a.title, b.title));
  return { graph: summary || buildNodeGraph(nodes, limit), nodes };
}

/** Returns `{graph, nodes, path}` around `focus`. `path` is set if `column` is. */
function buildFocusLineage(focus, column, depths, limit) {
  const path = column && traceColumn(column, ...depths);
  const nodes = path ? findPathNodes(path, focus, ...depths) : findRelatedNodes(focus, ...depths);
  const graph = buildNodeGraph(nodes, limit);
  return { graph: path ? highlightColumnPath(graph, path) : graph, nodes, path };
}

function renderLineageSubtitle({ graph, nodes, path }, hasFocus, limit) {
  const nodeCount = formatCount(nodes.length, "node");
  if (!graph.boxes[0].node)
    return `${nodeCount}, grouped by directory. Click a directory to open it${graph.isDense ? ", or hover over it to see its edges" : ""}.`;
  if (!graph.omitted)
    return path ? formatPathSummary(path) : `${nodeCount}. Click a node to see its lineage.`;
  const href = buildUpdatedRoute({ limit: limit * 2 });
  return [
    path && formatPathSummary(path),
    `The ${hasFocus ? "nearest" : "first"} ${formatNumber(limit)} of ${nodeCount}. `,
    createHtml("a", { href, "data-key": "limit" }, "Show more"),
  ];
}

function renderDepthSelect(label, key, selected) {
  const options = DEPTHS.map((depth) => [depth, depth]);
  const selectDepth = (depth) => (location.hash = buildUpdatedRoute({ [key]: depth }));
  return renderSelect(label, options, selected, selectDepth);
}

function renderLineageView(parameters) {
  const focus = nodesById.get(parameters.focus);
  if (parameters.focus && !focus) return renderNotFound(parameters.focus);
  if (lineageNodes.length === 0)
    return [renderPageHeading("Lineage"), renderEmptyState("The project has no models yet.")];
  if (focus) linkColumns();
  const column = focus && parameters.column && findColumn(focus, parameters.column);
  if (focus && parameters.column && !column?.node)
    return renderNotFound(`lineage of ${focus.title}.${parameters.column}`);
  const defaultDepth = column ? "all" : "2";
  const { up = defaultDepth, down = defaultDepth, folder: directory } = parameters;
  const limit = Number(parameters.limit) >= 1 ? Number(parameters.limit) : INITIAL_NODE_LIMIT;
  const lineage = focus
    ? buildFocusLineage(focus, column, [up, down].map(parseDepth), limit)
    : buildDirectoryLineage(parameters, limit);
  if (lineage.nodes.length === 0) return renderNotFound(directory);

  const focusRoute = focus && buildNodeRoute(focus, { column: column?.name });
  function getHref({ node, columns, directory: boxDirectory }) {
    if (!node) {
      const isCurrent = boxDirectory === (directory ?? "");
      return buildRoute("lineage", { folder: boxDirectory, limit: isCurrent ? limit : null });
    }
    if (node === focus) return focusRoute;
    const depths = { up: parameters.up, down: parameters.down };
    return buildRoute("lineage", { focus: node.id, column: columns?.[0].name, ...depths });
  }
  const focusTitle = focus && insertWordBreaks(focus.title + (column ? `.${column.name}` : ""));
  const title = focus
    ? ["Lineage of ", createHtml("a", { href: focusRoute }, focusTitle)]
    : directory || "Lineage";
  return createHtml(
    "div.lineage",
    createHtml(
      "div.toolbar",
      renderPageHeading(title, renderLineageSubtitle(lineage, Boolean(focus), limit)),
      createHtml(
        "div.controls",
        focus && [
          renderColumnSelect(focus, column),
          renderDepthSelect("Upstream", "up", up),
          renderDepthSelect("Downstream", "down", down),
        ],
        (focus || directory) &&
          createHtml("a.button", { href: buildRoute("lineage") }, "Whole project"),
      ),
    ),
    lineage.path && renderOpaqueNote(findOpaqueNodes(lineage.path), "the path may be incomplete"),
    renderGraph(lineage.graph, { focus, getHref, wheelZooms: true }),
    renderCategoryLegend(lineage.graph),
  );
}

/** Renders the graph on the page of `node`: two levels each way if that is small, otherwise one. */
function renderLineageSection(node) {
  if (node.parents.length + node.children.length === 0) return null;
  const twoLevelNodes = findRelatedNodes(node, 2, 2);
  const graph = buildNodeGraph(
    twoLevelNodes.length <= 7 ? twoLevelNodes : findRelatedNodes(node, 1, 1),
    13,
  );
  const view = renderGraph(graph, { focus: node, getHref: (box) => buildNodeRoute(box.node) });
  const rowCount = clampValue(Math.max(node.parents.length, node.children.length), 2, 6);
  view.style.height = `${rowCount * 56 + 64}px`;
  return renderSection(
    "Lineage",
    createHtml("a", { href: buildRoute("lineage", { focus: node.id }) }, "Open the graph"),
    view,
  );
}
