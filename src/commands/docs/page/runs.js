// The view of a run: its timeline, its failures, its skips and its slowest nodes.

const renderNoRunsMessage = () =>
  renderEmptyState(
    "No run is recorded in the target directory. Run ",
    renderCommand("build"),
    ", then ",
    renderCommand("docs generate"),
    ".",
  );

function renderStatusCounts(results) {
  const groups = [...groupBy(results, (result) => result.status)];
  return createHtml(
    "span.badges",
    groups.map(([status, members]) =>
      renderBadge(getSeverity(status), `${formatNumber(members.length)} ${status}`),
    ),
  );
}

function renderRefreshCounts(results) {
  const groups = groupBy(results, (result) => result.refresh);
  const badges = [...REFRESH_DESCRIPTIONS.keys()]
    .filter((refresh) => groups.has(refresh))
    .map((refresh) =>
      renderRefreshBadge(refresh, `${formatNumber(groups.get(refresh).length)} ${refresh}`),
    );
  return badges.length > 0 && createHtml("span.badges", badges);
}

/** `showsTiming` adds the columns that only a node that ran has. */
function renderResultTable(results, pageSize, showsTiming) {
  const renderCells = (result) => [
    renderResultLink(result),
    renderStatusBadge(result),
    renderRefreshBadge(result.refresh),
    renderResultDetail(result),
    result.thread && createHtml("span.thread", result.thread),
    result.thread && formatDuration(getDuration(result)),
  ];
  const headings = ["Node", "Status", results.some(hasRefresh) && "Refresh", "Result"];
  if (showsTiming) headings.push("Thread", "#Time");
  return renderTable(headings, results, renderCells, pageSize);
}

function renderRunsView({ id }) {
  if (project.runs.length === 0) return [renderPageHeading("Runs"), renderNoRunsMessage()];
  const run = id ? project.runs.find((run) => run.id === id) : project.runs.at(-1);
  if (!run) return renderNotFound(`run ${id}`);
  const options = project.runs
    .toReversed()
    .map((run) => [run.id, `${run.command} · ${formatTime(run.at)}`]);
  const skipped = run.results.filter((result) => result.status === "skipped");
  const slowestFirst = run.results
    .filter((result) => result.status !== "skipped")
    .sort((a, b) => (getDuration(b) || 0) - (getDuration(a) || 0));
  const renderResultSection = (title, results, pageSize, showsTiming) =>
    results.length > 0 &&
    renderSection(
      title,
      formatCount(results.length, "node"),
      renderResultTable(results, pageSize, showsTiming),
    );
  return [
    createHtml(
      "div.toolbar",
      renderPageHeading(
        `drumlin ${run.command}`,
        "Ended ",
        renderAge(run.at),
        `, after ${formatDuration(run.seconds * 1000)}. `,
        renderStatusCounts(run.results),
        renderRefreshCounts(run.results),
      ),
      renderSelect("Run", options, run.id, (id) => (location.hash = buildRoute("runs", { id }))),
    ),
    renderSection("Timeline", null, renderTimeline(run)),
    renderResultSection("Problems", run.results.filter(needsAttention), 20, false),
    renderResultSection("Skipped", skipped, 10, false),
    renderResultSection("Slowest first", slowestFirst, 15, true),
  ];
}
