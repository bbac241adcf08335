// The result of a node in a run: its kind of refresh, its errors, and the cause of a skip.

const REFRESH_DESCRIPTIONS = new Map([
  ["reused", "Not run, because nothing that it depends on had changed"],
  ["incremental", "Only the changed rows were processed"],
  ["full", "Computed from all rows"],
]);
const MAX_NAMED_CAUSES = 3;

const getDuration = (result) => result.end - result.start;
const hasRefresh = (result) => REFRESH_DESCRIPTIONS.has(result?.refresh);

const renderRefreshBadge = (refresh, text = refresh) =>
  REFRESH_DESCRIPTIONS.has(refresh) &&
  renderBadge(`refresh-${refresh}`, text, REFRESH_DESCRIPTIONS.get(refresh));

const renderRunLink = (run, content = renderAge(run.at)) =>
  createHtml("a", { href: buildRoute("runs", { id: run.id }) }, content);

/** The page of a node shows the errors of its latest execution, unless the link names a run. */
const buildResultRoute = ({ node, run, errors }) =>
  buildNodeRoute(node, { run: errors && node.lastExecuted?.run !== run ? run.id : null });

const renderResultLink = (result) =>
  result.node
    ? renderNodeLink(result.node, buildResultRoute(result))
    : createHtml("span.node-link", insertWordBreaks(result.id));

/** Returns the failed results that caused `result` to be skipped, derived from the node graph. */
function findSkipCauses({ run, node }, isFailFast) {
  const ancestors = new Set(node?.parents);
  for (const ancestor of ancestors) for (const parent of ancestor.parents) ancestors.add(parent);
  const isBlockingTest = (test) =>
    run.command === "build" &&
    isTest(test) &&
    test.parents.length > 0 &&
    test.parents.every(
      (parent) => ancestors.has(parent) || (parent === node && test.kind === "unit_test"),
    );
  const causes = run.failures.filter(
    (failure) => failure.node && (ancestors.has(failure.node) || isBlockingTest(failure.node)),
  );
  if (causes.length > 0) return causes;
  return run.failures.filter((failure) => isFailFast || failure.id.includes("on-run-start"));
}

function renderSkipCause(result) {
  const reason = result.errors?.[0].message;
  const isFailFast = reason?.includes("fail_fast");
  const causes = findSkipCauses(result, isFailFast);
  if (result.errors && (causes.length === 0 || result.errors[0].kind))
    return renderErrorSummary(result);
  if (causes.length === 0) return null;
  const omittedCount = causes.length - MAX_NAMED_CAUSES;
  return createHtml(
    "span.cause",
    "Skipped because ",
    causes
      .slice(0, MAX_NAMED_CAUSES)
      .map((cause, index) => [index > 0 && ", ", renderResultLink(cause)]),
    omittedCount > 0 && ` and ${formatCount(omittedCount, "other node")}`,
    isFailFast ? " failed, with --fail-fast" : " failed",
  );
}

/** Renders the kind and the first line of the first error of `result`. */
function renderErrorSummary({ errors: [{ kind, message }] }) {
  return createHtml("span.error-summary", kind && `${kind}: `, message.split("\n")[0]);
}

/** Renders what happened to the node, for a table cell. */
function renderResultDetail(result) {
  if (result.status === "skipped") return renderSkipCause(result);
  return result.errors ? renderErrorSummary(result) : result.message;
}

/** Renders the errors of a run result or a freshness result in full. */
function renderErrors(result) {
  const run = result?.run;
  const renderError = ({ kind = "Error", location, message, excerpt }, index) =>
    createHtml(
      "div.notice.bad.failure",
      createHtml(
        "header",
        createHtml("strong", kind),
        index === 0 && result.error_code && renderChip(result.error_code),
        location && createHtml("code", insertWordBreaks(location)),
        run && renderRunLink(run, [`${run.command}, `, renderAge(run.at)]),
      ),
      createHtml("p.message", message),
      excerpt && createHtml("pre", highlightCode(excerpt)),
      message.includes("*****") &&
        renderNote("Text that may be a data value is masked. The run's log has the whole message."),
    );
  return result?.errors?.map(renderError);
}

/** Renders the results of `node` in the recent runs, if it has more than one. */
function renderRecentRunsSection(node) {
  if (node.results.length < 2) return null;
  const renderCells = (result) => [
    renderRunLink(result.run, createHtml("time", formatTime(result.run.at))),
    result.run.command,
    renderStatusBadge(result),
    renderRefreshBadge(result.refresh),
    renderResultDetail(result),
    result.thread && formatDuration(getDuration(result)),
  ];
  const hasRefreshes = node.results.some(hasRefresh);
  const headings = ["Run", "Command", "Status", hasRefreshes && "Refresh", "Result", "#Time"];
  return renderSection(
    "Recent runs",
    formatNumber(node.results.length),
    renderTable(headings, node.results.toReversed(), renderCells, 5),
  );
}
