// The overview page: resource counts, the nodes that need attention, and the last run.

function renderProblemCells(node) {
  const result = node.lastExecuted ?? node.freshness;
  const cause = node.last?.status === "skipped" && (renderSkipCause(node.last) || "Skipped");
  return [
    renderNodeLink(node),
    renderStatusBadge(result),
    [
      result.errors && createHtml("div", renderErrorSummary(result)),
      cause && createHtml("div", "Last run: ", cause),
    ],
    renderAge(result.run?.at ?? result.at ?? project.generated_at),
  ];
}

const renderStaleCells = (node) => [
  renderNodeLink(node),
  renderStalenessBadge(node),
  formatStaleReason(node),
];

function renderAttentionSection() {
  const rowRenderers = [
    ...project.nodes
      .filter((node) => needsAttention(node.lastExecuted ?? node.freshness))
      .map((node) => () => renderProblemCells(node)),
    ...incrementalModels
      .filter((node) => node.history?.stale)
      .map((node) => () => renderStaleCells(node)),
  ];
  return (
    rowRenderers.length > 0 &&
    renderSection(
      "Needs attention",
      formatNumber(rowRenderers.length),
      renderTable(["Node", "State", "Detail", "When"], rowRenderers, (render) => render(), 10),
    )
  );
}

function renderLastRunSection() {
  const run = project.runs.at(-1);
  if (!run) return renderSection("Last run", null, renderNoRunsMessage());
  const link = createHtml(
    "a",
    { href: buildRoute("runs") },
    `drumlin ${run.command}, `,
    renderAge(run.at),
  );
  const aside = [renderStatusCounts(run.results), renderRefreshCounts(run.results), link];
  return renderSection("Last run", aside, renderTimeline(run));
}

function renderOverview() {
  const kinds = groupBy(listedNodes, (node) => (isTest(node) ? "test" : node.kind));
  const counts = ["model", "source", "seed", "snapshot", "test", "macro", "exposure"]
    .filter((kind) => kinds.has(kind) || kind === "model")
    .map((kind) => [`${capitalizeText(kind)}s`, formatNumber(kinds.get(kind)?.length ?? 0)]);
  const renderNodeSection = (title, nodes, renderNodeTable) =>
    nodes.length > 0 && nodes.length <= 10 && renderSection(title, null, renderNodeTable(nodes));
  return [
    renderPageHeading(
      project.name,
      `Target ${project.target} on ${project.warehouse}. Generated `,
      renderAge(project.generated_at),
      ".",
    ),
    project.overview && renderMarkdown(project.overview),
    renderMetrics(counts),
    renderAttentionSection(),
    renderLastRunSection(),
    renderNodeSection("Incremental models", incrementalModels, renderIncrementalTable),
    renderNodeSection("Snapshots", snapshots, renderSnapshotTable),
  ];
}
