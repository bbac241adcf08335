// The page of one model, source, seed, snapshot, test, macro, exposure or other node.

const renderNotFound = (name) => [
  renderPageHeading("Not found"),
  renderEmptyState(
    `This site has no ${name}. It may have been renamed or removed; press / to search.`,
  ),
];

const formatOwner = (owner) => owner && [owner.name, owner.email].flat().filter(Boolean).join(", ");
const formatEntries = (mapping = {}, formatLabel = String) =>
  Object.entries(mapping).map(([key, value]) => [formatLabel(key), formatValue(value)]);

function renderLastResult(result) {
  const cause = result.status === "skipped" && renderSkipCause(result);
  return [
    createHtml("span.badges", renderStatusBadge(result), renderRefreshBadge(result.refresh)),
    result.thread && ` in ${formatDuration(getDuration(result))}`,
    ", ",
    renderRunLink(result.run),
    cause && [". ", cause],
  ];
}

function renderFreshness({ status, loaded_at, at }) {
  return [
    renderStatusBadge({ status }),
    loaded_at && [" loaded ", renderAge(loaded_at), ", checked ", renderAge(at)],
  ];
}

function renderNodeProperties(node) {
  const scalarKeys = [
    "access",
    "group",
    "loader",
    "loaded_at_field",
    "exposure_type",
    "maturity",
    "deprecation_date",
  ];
  return renderProperties([
    ["Relation", node.relation_name && createHtml("code", insertWordBreaks(node.relation_name))],
    ["Last run", node.last && renderLastResult(node.last)],
    ["Freshness", node.freshness && renderFreshness(node.freshness)],
    ["Owner", formatOwner(node.owner)],
    ["URL", node.url && renderExternalLink(node.url)],
    ["Contract", node.contract && "enforced"],
    ...formatEntries(node.settings, (key) => capitalizeText(replaceUnderscores(key))),
    ...scalarKeys.map((key) => [
      capitalizeText(replaceUnderscores(key)),
      node[key] !== "protected" && node[key],
    ]),
    ...formatEntries(node.meta),
  ]);
}

function renderTestChip(test) {
  const status = getCurrentResult(test)?.status;
  const title = `${test.title}: ${status ?? "not run"}`;
  return createHtml(
    `a.badge.${getSeverity(status)}`,
    { href: buildNodeRoute(test), title },
    test.test,
  );
}

function renderColumnsSection(node, selected) {
  if (node.columns.length === 0) {
    const hasTable = node.relation_name && !isTest(node);
    return (
      hasTable &&
      renderSection(
        "Columns",
        null,
        renderOpaqueNote(node.isOpaque ? [node] : [], "its columns are unknown"),
        renderEmptyState("No columns are documented, and the table is not in the catalog."),
      )
    );
  }
  const tests = groupBy(node.tests, (test) => test.column_name?.replaceAll('"', "").toLowerCase());
  const renderCells = (column) => [
    createHtml(
      `a.column.${column === selected ? "chosen" : ""}`,
      { href: buildNodeRoute(node, { column: column.name }) },
      insertWordBreaks(column.name),
    ),
    [
      column.type && createHtml("span.type", column.type),
      column.absent && renderBadge("doubtful", "not in the table"),
    ],
    [
      column.description && renderMarkdown(column.description),
      column.tags?.map(renderChip),
      formatEntries(column.meta).map((pair) => renderChip(pair.join(": "))),
    ],
    tests.has(column.name.toLowerCase()) &&
      createHtml("span.badges", tests.get(column.name.toLowerCase()).map(renderTestChip)),
    renderColumnLineageCell(column, column === selected),
  ];
  const showsLineage = node.columns.some(hasLineage);
  const headings = ["Name", "Type", "Description", "Tests", showsLineage && "Lineage"];
  const pageSize = Math.max(200, node.columns.indexOf(selected) + 1);
  return renderSection(
    "Columns",
    formatNumber(node.columns.length),
    renderOpaqueNote(node.isOpaque ? [node] : [], "its upstream columns are unknown"),
    renderOpaqueNote(
      node.children.filter((child) => child.isOpaque),
      "some downstream columns may be missing",
    ),
    renderTable(headings, node.columns, renderCells, pageSize),
  );
}

function renderTestsSection(node) {
  if (node.tests.length === 0)
    return (
      node.relation_name &&
      !isTest(node) &&
      renderSection("Tests", null, renderEmptyState("This node has no tests."))
    );
  const getSeverityRank = (test) =>
    ["bad", "doubtful", "neutral", "good"].indexOf(getSeverity(getCurrentResult(test)?.status));
  const renderCells = (test) => [
    createHtml(
      "a.name",
      { href: buildNodeRoute(test), title: test.title },
      insertWordBreaks(test.test ?? test.title),
    ),
    test.column_name && createHtml("code", test.column_name),
    renderStatusBadge(getCurrentResult(test)),
    test.last && renderAge(getCurrentResult(test).run.at),
  ];
  const tests = node.tests.toSorted((a, b) => getSeverityRank(a) - getSeverityRank(b));
  return renderSection(
    "Tests",
    formatNumber(tests.length),
    renderTable(["Test", "Column", "Last status", "When"], tests, renderCells),
  );
}

function renderArgumentsSection(macro) {
  const renderCells = ({ name, type, description }) => [
    createHtml("code", name),
    type,
    description && renderMarkdown(description),
  ];
  return renderSection(
    "Arguments",
    null,
    renderTable(["Name", "Type", "Description"], macro.arguments, renderCells),
  );
}

function renderCodeSection(node) {
  const versions = [
    ["Source", node.code],
    ["Compiled", node.compiled],
  ].filter(([, code]) => code);
  const caveat = node.compiled_earlier && "Compiled by an earlier command";
  return versions.length > 0 && renderSection("Code", caveat, renderCodeViewer(versions));
}

function renderDependenciesSection(node) {
  const renderList = (title, nodes) =>
    renderSection(title, nodes.length > 0 && formatNumber(nodes.length), renderNodeList(nodes));
  if (node.kind === "macro") return renderList("Used by", node.callers);
  return createHtml(
    "div.relatives",
    renderList("Parents", node.parents),
    !isTest(node) && renderList("Children", node.children),
    node.macros.length > 0 && renderList("Macros", node.macros),
  );
}

/** Renders links to the sections that may be outside the viewport. */
function renderTableOfContents(node, sections) {
  const names = [...sections.querySelectorAll("section")].map((section) => section.dataset.section);
  const renderLink = (name) =>
    createHtml("a", { href: buildNodeRoute(node, { section: `@${name}` }) }, capitalizeText(name));
  const linkedNames = ["columns", "tests", "code", "parents", "children"];
  return (
    names.includes("columns") &&
    createHtml("nav.contents", linkedNames.filter((name) => names.includes(name)).map(renderLink))
  );
}

function renderNodeView({ id, column, run }) {
  const node = nodesById.get(id);
  if (!node) return renderNotFound(id ?? "such page");
  linkColumns();
  const shownResult = node.results.find((result) => result.run.id === run) ?? node.lastExecuted;
  const path = node.package === project.name ? node.path : `${node.package}: ${node.path}`;
  const description = node.description ?? node.source_description;
  const sections = createHtml(
    "div",
    !isTest(node) && renderLineageSection(node),
    node.strategy && renderIncrementalSection(node),
    node.kind === "snapshot" && renderSnapshotSection(node),
    node.arguments && renderArgumentsSection(node),
    renderColumnsSection(node, findColumn(node, column)),
    renderTestsSection(node),
    renderRecentRunsSection(node),
    renderCodeSection(node),
    renderDependenciesSection(node),
  );
  const labels = [getKindLabel(node), ...node.tags.map((tag) => `#${tag}`)].map(renderChip);
  const heading = renderPageHeading(
    [renderMarker(node), insertWordBreaks(node.label ?? node.title)],
    labels,
    createHtml("code", insertWordBreaks(path)),
  );
  return [
    createHtml("div.toolbar", heading, renderTableOfContents(node, sections)),
    renderErrors(shownResult ?? node.freshness),
    description && renderMarkdown(description),
    renderNodeProperties(node),
    sections,
  ];
}

/** Lists the tables of the source named `name`. */
function renderSourceView({ name }) {
  const tables = listedNodes.filter((node) => node.kind === "source" && node.source === name);
  if (tables.length === 0) return renderNotFound(`source ${name}`);
  const renderCells = (table) => [
    renderNodeLink(table),
    table.description && renderMarkdown(table.description),
    table.freshness && renderStatusBadge(table.freshness),
  ];
  const { source_description: description, loader } = tables[0];
  return [
    renderPageHeading([renderMarker(tables[0]), name], renderChip("source")),
    description && renderMarkdown(description),
    renderProperties([["Loader", loader]]),
    renderSection(
      "Tables",
      formatNumber(tables.length),
      renderTable(["Table", "Description", "Freshness"], tables, renderCells),
    ),
  ];
}
