// Draws a graph from subgraphs.js. dagre computes the layout in a web worker, so that a
// large graph does not block the page.

const BOX_HEIGHT = 46;
const MAX_ROUTED_EDGES = 400;
const MAX_CACHED_LAYOUTS = 20;

/** Runs in the worker, so it must not reference anything else in this script. */
function computeLayout({ data: { widths, edges, height, maxEdges } }) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 56, edgesep: 8 });
  const linked = new Set();
  let remainingEdges = maxEdges - widths.length;
  for (const [from, to] of edges) {
    // Edges dominate layout time, so those beyond `maxEdges` are drawn but not laid out.
    if (linked.has(from) && linked.has(to) && remainingEdges-- <= 0) continue;
    for (const index of [from, to]) graph.setNode(`n${index}`, { width: widths[index], height });
    graph.setEdge(`n${from}`, `n${to}`, {});
    linked.add(from).add(to);
  }
  if (linked.size > 0) dagre.layout(graph);
  const size = { width: graph.graph().width ?? 0, height: graph.graph().height ?? -20 };
  const centers = widths.map((_, index) => graph.node(`n${index}`));

  // dagre would stack isolated boxes in one tall column, so they go in rows under the graph.
  const isolated = [...widths.keys()].filter((index) => !linked.has(index));
  const cellWidth = Math.max(0, ...isolated.map((index) => widths[index])) + 64;
  const perRow = Math.max(
    Math.floor(size.width / cellWidth),
    Math.ceil(Math.sqrt(isolated.length / 2)),
  );
  const top = size.height + 20;
  isolated.forEach((index, position) => {
    const width = widths[index];
    const [x, y] = [
      (position % perRow) * cellWidth,
      top + Math.floor(position / perRow) * (height + 20),
    ];
    centers[index] = { x: x + width / 2, y: y + height / 2, width };
    Object.assign(size, { width: Math.max(size.width, x + width), height: y + height });
  });
  const bends = edges.map(([from, to]) => graph.edge(`n${from}`, `n${to}`)?.points.slice(1, -1));
  postMessage({ size, centers, bends });
}

const layoutScript = URL.createObjectURL(
  new Blob(
    [document.getElementById("layout-library").textContent, `\nonmessage = ${computeLayout};`],
    {
      type: "text/javascript",
    },
  ),
);
let layoutWorker;
const layoutCache = new Map();

/** A view has only one graph, so a new request terminates the previous worker. */
async function requestLayout(widths, edges) {
  layoutWorker?.terminate();
  const key = JSON.stringify([widths, edges]);
  if (layoutCache.has(key)) return layoutCache.get(key);
  const worker = (layoutWorker = new Worker(layoutScript));
  const layout = await new Promise((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = reject;
    worker.postMessage({ widths, edges, height: BOX_HEIGHT, maxEdges: MAX_ROUTED_EDGES });
  });
  layoutCache.set(key, layout);
  if (layoutCache.size > MAX_CACHED_LAYOUTS) layoutCache.delete(layoutCache.keys().next().value);
  return layout;
}

const measurementContext = document.createElement("canvas").getContext("2d");
const formatBoxTitle = (box) => truncateMiddle(box.title, 40);

function measureBoxWidth(box) {
  const measureTextWidth = (text, font) => {
    measurementContext.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
    return measurementContext.measureText(text).width;
  };
  const detail = box.problem ? `${box.detail} · ${box.problem}` : box.detail;
  const titleWidth = measureTextWidth(formatBoxTitle(box), "600 13px");
  const detailWidth = measureTextWidth(detail, box.columns ? "600 12px" : "11px");
  return Math.ceil(Math.max(titleWidth, detailWidth)) + 32;
}

function drawBox(box, { x, y, width }, href, isFocus) {
  const drawUndrawnCount = (count, offset, anchor) =>
    count > 0 &&
    createSvg(
      "text.unseen",
      { x: offset, y: 10, "text-anchor": anchor },
      `+${formatNumber(count)}`,
    );
  const color = CSS.supports("color", box.color ?? "") ? { fill: box.color } : {};
  return createSvg(
    `a.box.${box.category}.${isFocus ? "focus" : ""}.${box.columns ? "on-path" : ""}`,
    { href, "data-key": box.node?.id ?? box.directory },
    createSvg(
      "g",
      { transform: `translate(${x - width / 2} ${y - BOX_HEIGHT / 2})` },
      createSvg("title", box.tooltip ?? box.title),
      createSvg("rect.body", { width, height: BOX_HEIGHT, rx: 8 }),
      createSvg("rect.stripe", {
        x: 7,
        y: 9,
        width: 4,
        height: BOX_HEIGHT - 18,
        rx: 2,
        style: color,
      }),
      createSvg("text.name", { x: 19, y: 20 }, formatBoxTitle(box)),
      createSvg(
        "text.detail",
        { x: 19, y: 35 },
        box.detail,
        box.problem && createSvg("tspan", ` · ${box.problem}`),
      ),
      drawUndrawnCount(box.undrawnParentCount, -4, "end"),
      drawUndrawnCount(box.undrawnChildCount, width + 4, "start"),
    ),
  );
}

function drawEdge(from, to, bends = []) {
  const end = { x: to.x - to.width / 2 - 1, y: to.y };
  // dagre also returns a bend between adjacent ranks. Skipping those makes the curve smoother.
  const points = [{ x: from.x + from.width / 2, y: from.y }, ...bends.filter((_, i) => i % 2), end];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const middle = (points[index].x + x) / 2;
    return `C${middle} ${points[index].y} ${middle} ${y} ${x} ${y}`;
  });
  return createSvg("path.edge", {
    d: `M${points[0].x} ${points[0].y}${curves.join("")}m-5 -3.5l5 3.5l-5 3.5`,
  });
}

function drawScene(graph, { centers, bends }, { focus, getHref }) {
  const edges = graph.edges.map(([from, to], index) =>
    drawEdge(centers[from], centers[to], bends[index]),
  );
  for (const index of graph.pathEdges ?? []) edges[index].classList.add("on-path");
  const boxes = graph.boxes.map((box, index) => {
    const createHighlightHandler = (isHighlighted) => () =>
      graph.edges.forEach(
        (endpoints, edgeIndex) =>
          endpoints.includes(index) && edges[edgeIndex].classList.toggle("lit", isHighlighted),
      );
    const element = drawBox(box, centers[index], getHref(box), focus && box.node === focus);
    return populateElement(
      element,
      {
        onpointerenter: createHighlightHandler(true),
        onpointerleave: createHighlightHandler(false),
        onfocus: createHighlightHandler(true),
        onblur: createHighlightHandler(false),
      },
      [],
    );
  });
  return createSvg(
    `g.scene.${graph.isDense ? "tangled" : ""}.${graph.pathEdges ? "has-path" : ""}`,
    edges,
    boxes,
  );
}

/**
 * `options` has an optional `focus` node, `getHref(box)`, and `wheelZooms` to zoom without Ctrl.
 */
function renderGraph(graph, options) {
  const element = createHtml(
    "div.graph.card",
    renderEmptyState(`Laying out ${formatCount(graph.boxes.length, "node")}…`),
  );
  const state = getWidgetState("viewport", { mode: "initial" });
  function drawLayout(layout) {
    const scene = drawScene(graph, layout, options);
    const frame = createHtml(
      "div.frame",
      { tabindex: 0, role: "group", "aria-label": "Lineage graph" },
      createSvg("svg", scene),
    );
    const renderButton = (text, title, onclick) =>
      createHtml("button", { title, "aria-label": title, onclick }, text);
    replaceContent(
      element,
      frame,
      createHtml(
        "div.zoom",
        renderButton("+", "Zoom in", () => viewport.zoomView(1.25)),
        renderButton("−", "Zoom out", () => viewport.zoomView(0.8)),
        renderButton("Fit", "Fit the graph", () => viewport.fitView()),
      ),
    );
    const anchor = options.focus
      ? layout.centers[0]
      : layout.centers.reduce((a, b) => (b.x - b.width / 2 < a.x - a.width / 2 ? b : a));
    const viewport = createViewport(frame, scene, layout.size, anchor, state);
    enablePanAndZoom(frame, viewport, options.wheelZooms);
    element.dispatchEvent(new Event("graphdrawn", { bubbles: true }));
  }
  requestLayout(graph.boxes.map(measureBoxWidth), graph.isDense ? [] : graph.edges).then(
    drawLayout,
    () =>
      replaceContent(
        element,
        renderEmptyState("The graph could not be laid out. Try a smaller depth."),
      ),
  );
  return element;
}
