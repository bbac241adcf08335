// UI components that the views share.

const renderMarker = (node) =>
  createHtml(`span.marker.${getCategory(node)}`, {
    title: getKindLabel(node),
    "aria-hidden": true,
  });

/** Lets a name that is wider than its container wrap after `_`, `.` and `/` instead of anywhere. */
const insertWordBreaks = (name) =>
  name.split(/(?<=[_./])(?![_./])/).map((part, index) => [index > 0 && createHtml("wbr"), part]);

const renderNodeLink = (node, href = buildNodeRoute(node)) =>
  createHtml("a.node-link", { href }, renderMarker(node), insertWordBreaks(node.title));
const createIcon = (d) =>
  createSvg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, createSvg("path", { d }));
const renderChip = (text) => createHtml("span.chip", text);
const renderEmptyState = (...content) => createHtml("p.empty", content);
const renderNote = (...content) => createHtml("p.note", content);
const renderCommand = (text) => createHtml("code", `drumlin ${text}`);
const renderAge = (time) => createHtml("time", { title: formatTime(time) }, formatAge(time));

function getSeverity(status) {
  if (isFailure(status)) return "bad";
  if (status === "warn") return "doubtful";
  return status === "success" || status === "pass" ? "good" : "neutral";
}

const renderBadge = (severity, text, title) =>
  createHtml(`span.badge.${severity}`, { title }, text);

function renderStatusBadge(result) {
  if (!result) return renderBadge("neutral", "not run");
  const failures = result.failures ? ` · ${formatCount(result.failures, "row")}` : "";
  return renderBadge(getSeverity(result.status), result.status + failures);
}

/** `aside` is a count or a link, shown beside the heading. */
function renderSection(title, aside, ...content) {
  const heading = createHtml("header", createHtml("h2", title), createHtml("span.aside", aside));
  return createHtml("section", { "data-section": title.toLowerCase() }, heading, content);
}

const renderPageHeading = (title, ...subtitle) =>
  createHtml("header.page-heading", createHtml("h1", title), createHtml("p.subtitle", subtitle));

/** Renders `[label, value]` pairs, and skips those that have no value. */
function renderProperties(pairs, selector = "dl.facts") {
  const entries = pairs.filter(([, value]) => value || value === 0);
  const renderEntry = ([label, value]) =>
    createHtml("div", createHtml("dt", label), createHtml("dd", value));
  return entries.length > 0 && createHtml(selector, entries.map(renderEntry));
}

const renderMetrics = (pairs) => renderProperties(pairs, "dl.figures");

function renderSelect(label, options, selected, onChange) {
  const renderOption = ([value, text]) =>
    createHtml("option", { value, selected: value === selected }, text);
  const select = createHtml(
    "select",
    { onchange: () => onChange(select.value), "data-key": label },
    options.map(renderOption),
  );
  return createHtml("label.choice", label, select);
}

const renderLegend = (entries) =>
  createHtml(
    "div.legend",
    entries.map(([name, text]) => createHtml("span", createHtml(`i.marker.${name}`), text)),
  );
