// The write history of incremental models and the version history of snapshots.

const WRITE_SERIES = ["inserted", "updated", "deleted"];

/** Returns each run's row counts, oldest first, from the warehouse or else from the recent runs. */
function getWrites(node) {
  const recorded = node.history?.writes ?? [];
  const reported = node.results
    .filter((result) => result.counts)
    .map(({ end, run, counts }) => ({
      at: end,
      run: run.id,
      counts,
      rebuild: node.full_refresh ?? run.full_refresh,
    }));
  return (recorded.length ? recorded : reported)
    .map((write) => {
      const values = WRITE_SERIES.map((name) => write.counts[name]);
      return { ...write, values, total: sumValues(values, (value) => value) };
    })
    .filter((write) => write.total > 0);
}

/**
 * Returns the axis maximum. It clips an outlier, such as an initial load, to keep other bars
 * visible.
 */
function computeScale(totals) {
  const [first = 1, second, third] = totals.filter(Boolean).sort((a, b) => b - a);
  return third && first > 5 * second ? 1.5 * second : first;
}

const buildHeightStyle = (fraction) => ({ style: { height: `${100 * fraction}%` } });

/** Stacked bars. Each of `bars` has a `label`, and `values` in the order of `series`. */
function renderBarChart(bars, series) {
  const getTotal = (bar) => sumValues(bar.values, (value) => value);
  const scale = computeScale(bars.map(getTotal));
  const labeledBars = new Set(
    bars.toSorted((a, b) => getTotal(b) - getTotal(a)).slice(0, bars.length > 10 ? 2 : 10),
  );
  function drawBar(bar) {
    const counts = series
      .map((name, index) => `${formatNumber(bar.values[index])} ${name}`)
      .join(", ");
    const drawSegment = (value, index) =>
      value > 0 &&
      createHtml(`i.series-${index}`, buildHeightStyle(value / Math.max(scale, getTotal(bar))));
    return createHtml(
      getTotal(bar) > scale ? "div.bar.cut" : "div.bar",
      { title: `${bar.label}: ${bar.rebuild ? "rebuild, " : ""}${counts}` },
      bar.values.map(drawSegment),
      labeledBars.has(bar) &&
        getTotal(bar) > 0 &&
        createHtml("span", compactNumberFormat.format(getTotal(bar))),
      bar.rebuild && createHtml("b.rebuild"),
    );
  }
  const legendEntries = series.flatMap((name, index) =>
    bars.some((bar) => bar.values[index]) ? [[`series-${index}`, name]] : [],
  );
  if (bars.some((bar) => bar.rebuild)) legendEntries.push(["rebuild", "rebuild"]);
  const span = [...new Set([bars[0].label, bars.at(-1).label])].join(" to ");
  return createHtml(
    "figure.chart.card",
    createHtml("div.bars", bars.map(drawBar)),
    createHtml("figcaption", renderLegend(legendEntries), `${span} UTC`),
  );
}

function renderSparkline(values) {
  const scale = computeScale(values);
  return createHtml(
    "span.sparkline",
    values.map((value) => createHtml("i", buildHeightStyle(Math.min(1, value / scale)))),
  );
}

function renderMissingHistory({ history }) {
  if (history?.absent) return renderEmptyState("The table has not been built yet.");
  return !history && renderEmptyState("This table was not queried, or the query failed.");
}

const formatStaleReason = ({ history }) => `${capitalizeText(history.reason)}.`;

function renderStalenessBadge(node) {
  const { stale, absent, rows } = node.history ?? {};
  if (stale) return renderBadge("doubtful", "stale", formatStaleReason(node));
  if (stale === false)
    return renderBadge("good", "up to date", "Its rows come from the current logic");
  if (absent || rows === 0) return renderBadge("neutral", absent ? "not built" : "empty");
  return renderBadge(
    "neutral",
    "unknown",
    "No record is available of the logic that built its rows",
  );
}

/** Renders the invocation id of `write`, as a link if the site has that run. */
function renderWriteRun(write) {
  const run = project.runs.find(({ id }) => id === write.run);
  const label = createHtml("code", { title: write.run }, write.run.slice(0, 8));
  return [
    run ? renderRunLink(run, label) : label,
    write.rebuild && [" ", renderBadge("refresh-full", "rebuild", "The run replaced the table")],
  ];
}

function renderIncrementalSection(node) {
  const history = node.history ?? {};
  const writes = getWrites(node);
  const bars = writes.map((write) => ({ ...write, label: formatPeriod(write.at, "minute") }));
  const renderCells = (write) => [
    formatTime(write.at),
    renderWriteRun(write),
    ...write.values.map(formatNumber),
  ];
  return renderSection(
    "Rows written",
    null,
    renderMetrics([
      ["Strategy", node.strategy],
      ["Rows", history.rows != null && formatNumber(history.rows)],
      ["Last write", writes.length > 0 && renderAge(writes.at(-1).at)],
      ["Events until", history.written_until && formatPeriod(history.written_until, "minute")],
      ["Staleness", renderStalenessBadge(node)],
    ]),
    history.stale &&
      createHtml(
        "p.notice.doubtful",
        formatStaleReason(node),
        " ",
        renderCommand("plan"),
        " shows how to rebuild it.",
      ),
    writes.length > 0
      ? createHtml(
          "div.halves",
          renderBarChart(bars, WRITE_SERIES),
          renderTable(
            ["Time", "Run", "#Inserted", "#Updated", "#Deleted"],
            writes.toReversed(),
            renderCells,
            3,
          ),
        )
      : renderMissingHistory(node) ||
          renderEmptyState("No drumlin run has written rows to this table yet."),
  );
}

/**
 * Returns `periods` with zero counts for the periods in between, unless that exceeds 200 entries.
 */
function fillPeriodGaps({ period, periods }) {
  const unit =
    { day: "Date", month: "Month", year: "FullYear" }[period] ?? `${capitalizeText(period)}s`;
  const periodsByTime = new Map(periods.map((entry) => [entry.at, entry]));
  const all = [];
  const date = new Date(periods[0].at);
  while (date <= periods.at(-1).at && all.length <= 200) {
    all.push(periodsByTime.get(date.getTime()) ?? { at: date.getTime(), opened: 0, closed: 0 });
    date[`setUTC${unit}`](date[`getUTC${unit}`]() + 1);
  }
  return all.length > 200 ? periods : all;
}

function renderSnapshotSection(node) {
  const { rows, current, period, periods = [] } = node.history ?? {};
  const formatLabel = (entry) => formatPeriod(entry.at, period);
  const buildBar = (entry) => ({ label: formatLabel(entry), values: [entry.opened, entry.closed] });
  let openCount = 0;
  const periodRows = periods.map((entry) => [
    formatLabel(entry),
    entry.opened,
    entry.closed,
    (openCount += entry.opened - entry.closed),
  ]);
  return renderSection(
    "Versions",
    period && `by ${period}`,
    renderMetrics([
      ["Strategy", node.settings?.strategy],
      ["Versions", rows != null && formatNumber(rows)],
      ["Current", rows != null && formatNumber(current)],
      ["Closed", rows != null && formatNumber(rows - current)],
    ]),
    periods.length > 0
      ? createHtml(
          "div.halves",
          renderBarChart(fillPeriodGaps(node.history).map(buildBar), ["opened", "closed"]),
          renderTable(
            [capitalizeText(period), "#Opened", "#Closed", "#Current"],
            periodRows.toReversed(),
            ([time, ...counts]) => [time, ...counts.map(formatNumber)],
            3,
          ),
        )
      : renderMissingHistory(node) ||
          renderEmptyState(
            rows
              ? "The snapshot's validity columns are not dates or timestamps."
              : "The table has no rows.",
          ),
  );
}

const incrementalModels = listedNodes.filter((node) => node.strategy);
const snapshots = listedNodes.filter((node) => node.kind === "snapshot");

function renderIncrementalTable(nodes) {
  const renderCells = (node) => {
    const writes = getWrites(node);
    const last = writes.at(-1);
    return [
      renderNodeLink(node),
      node.strategy,
      renderStalenessBadge(node),
      renderSparkline(writes.slice(-20).map((write) => write.total)),
      last && renderAge(last.at),
      last && formatNumber(last.total),
      node.history?.rows != null && formatNumber(node.history.rows),
    ];
  };
  const compareStaleFirst = (a, b) =>
    Boolean(b.history?.stale) - Boolean(a.history?.stale) || compareNaturally(a.title, b.title);
  const headings = [
    "Model",
    "Strategy",
    "Staleness",
    "Rows per run",
    "Last write",
    "#Rows written",
    "#Total rows",
  ];
  return renderTable(headings, nodes.toSorted(compareStaleFirst), renderCells);
}

function renderSnapshotTable(nodes) {
  const renderCells = (node) => {
    const { rows, current, period, periods = [] } = node.history ?? {};
    return [
      renderNodeLink(node),
      node.settings?.strategy,
      renderSparkline(periods.slice(-20).map((entry) => entry.opened)),
      periods.length > 0 && createHtml("time", formatPeriod(periods.at(-1).at, period)),
      rows != null && formatNumber(current),
      rows != null && formatNumber(rows),
    ];
  };
  return renderTable(
    ["Snapshot", "Strategy", "New versions", "Last change", "#Current", "#Versions"],
    nodes,
    renderCells,
  );
}

/** Renders one mark for each recent result of `node` that has a kind of refresh, oldest first. */
function renderRefreshMarks(node) {
  const renderMark = ({ run, refresh }) => {
    const title = `${refresh}, ${formatTime(run.at)}`;
    const href = buildRoute("runs", { id: run.id });
    return createHtml(`a.marker.refresh-${refresh}`, { href, title, "aria-label": title });
  };
  return createHtml("span.refresh-marks", node.results.filter(hasRefresh).map(renderMark));
}

function renderRefreshesSection() {
  const nodes = listedNodes
    .filter((node) => !isTest(node) && node.results.some(hasRefresh))
    .sort((a, b) => compareNaturally(a.title, b.title));
  const renderCells = (node) => {
    const last = node.results.findLast(hasRefresh);
    return [
      renderNodeLink(node),
      getKindLabel(node),
      renderRefreshMarks(node),
      renderRefreshBadge(last.refresh),
      renderRunLink(last.run),
    ];
  };
  const headings = ["Node", "Kind", "Recent runs", "Last refresh", "When"];
  const kinds = [...REFRESH_DESCRIPTIONS.keys()];
  const legend = renderLegend(kinds.map((name) => [`refresh-${name}`, name]));
  return (
    nodes.length > 0 &&
    renderSection("Refreshes", legend, renderTable(headings, nodes, renderCells))
  );
}

function renderHistoryView() {
  const renderNodeSection = (title, nodes, renderNodeTable) =>
    renderSection(
      title,
      formatNumber(nodes.length),
      nodes.length ? renderNodeTable(nodes) : renderEmptyState("The project has none."),
    );
  return [
    renderPageHeading(
      "History",
      "What each run wrote, as of ",
      renderAge(project.generated_at),
      ".",
    ),
    renderNodeSection("Incremental models", incrementalModels, renderIncrementalTable),
    renderNodeSection("Snapshots", snapshots, renderSnapshotTable),
    renderRefreshesSection(),
  ];
}
