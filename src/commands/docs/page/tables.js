// Paginated lists and tables.

/** Appends the first page of `items` to `container`, and returns a button that appends the next. */
function paginateItems(container, items, renderItem, pageSize) {
  const state = getWidgetState("pagination", { shownCount: 0 });
  const button = createHtml("button.more", { onclick: showNextPage });
  function showItems(count) {
    const newItems = items.slice(container.childElementCount, count);
    populateElement(container, {}, newItems.map(renderItem));
    state.shownCount = container.childElementCount;
    button.hidden = state.shownCount >= items.length;
    button.textContent = `Show more (${formatNumber(items.length - state.shownCount)} remaining)`;
  }
  function showNextPage() {
    const firstIndex = state.shownCount;
    showItems(firstIndex + Math.max(pageSize, 200));
    fitTables(container.closest("section"));
    // The button has moved out of the viewport, or is hidden.
    const firstItem = container.children[firstIndex];
    focusElement(firstItem.querySelector("a[href]") ?? firstItem);
  }
  showItems(Math.max(pageSize, state.shownCount));
  return button;
}

/**
 * `getCells` returns the cells of an item. A heading that starts with `#` marks a numeric column,
 * and a falsy heading omits its column. Empty columns are omitted if all `items` fit on one page.
 */
function renderTable(headings, items, getCells, pageSize = 50) {
  const firstPage = items.length > pageSize ? null : items.map(getCells);
  const hasContent = (cell) => [cell].flat(Infinity).some(Boolean);
  const indexes = [...headings.keys()].filter(
    (index) => headings[index] && (firstPage?.some((cells) => hasContent(cells[index])) ?? true),
  );
  const labels = headings.map((heading) => heading && heading.replace("#", ""));
  const renderCell = (tag, index, content) =>
    createHtml(
      headings[index].startsWith("#") ? `${tag}.numeric` : tag,
      { "data-label": labels[index] },
      content,
    );
  const renderRow = (tag, cells) =>
    createHtml(
      "tr",
      indexes.map((index) => renderCell(tag, index, cells[index])),
    );
  const body = createHtml("tbody");
  const renderItem = (item, index) => renderRow("td", firstPage?.[index] ?? getCells(item));
  const moreButton = paginateItems(body, items, renderItem, pageSize);
  const table = createHtml("table.data", createHtml("thead", renderRow("th", labels)), body);
  return createHtml("div.card.scrolls", table, moreButton);
}

/**
 * Narrows each table in `container` that overflows: first by reducing its padding, and then by
 * stacking the cells of each row.
 */
function fitTables(container) {
  let tables = [...container.querySelectorAll("table.data")];
  for (const table of tables) table.classList.remove("compact", "stacked");
  for (const layout of ["compact", "stacked"]) {
    tables = tables.filter((table) => table.offsetWidth > table.parentNode.clientWidth + 1);
    for (const table of tables) table.classList.add(layout);
  }
}

function renderNodeList(nodes) {
  if (nodes.length === 0) return renderNote("None");
  const list = createHtml("ul.node-list");
  const sorted = nodes.toSorted((a, b) => compareNaturally(a.title, b.title));
  return [list, paginateItems(list, sorted, (node) => createHtml("li", renderNodeLink(node)), 12)];
}
