// Search over names, relations, columns, tags and descriptions.

const SEARCH_PAGE_SIZE = 40;
let searchEntries;

const normalizeName = (text) => text.toLowerCase().replace(/["`]/g, "");
const getRelationName = (node) => normalizeName(node.relation_name ?? "");

/**
 * Returns one entry per node and per column. Called on the first search, to keep page load fast.
 */
function buildSearchEntries() {
  linkColumns();
  const createEntry = (node, column, name, rank, ...texts) => ({
    node,
    column,
    rank,
    name: name.toLowerCase(),
    text: texts.join(" ").toLowerCase(),
  });
  return listedNodes.flatMap((node) => [
    createEntry(
      node,
      null,
      node.title,
      isTest(node) ? 25 : 0,
      node.description,
      node.path,
      getRelationName(node).split(".").at(-1),
      ...node.tags,
    ),
    ...node.columns.map((column) => createEntry(node, column, column.name, 5, column.description)),
  ]);
}

/**
 * Returns a cost where lower is better and Infinity means no match. For a column, some but not all
 * of `words` may match `tableName` instead.
 */
function computeMatchCost(entry, words, tableName) {
  let cost = entry.rank + entry.name.length / 100;
  let matchesItself = false;
  for (const word of words) {
    const index = entry.name.indexOf(word);
    if (index >= 0) cost += entry.name === word ? 0 : index === 0 ? 10 : 12;
    else if (entry.text.includes(word)) cost += 30;
    else if (entry.column && tableName.includes(word)) {
      cost += 12;
      continue;
    } else return Infinity;
    matchesItself = true;
  }
  return matchesItself ? cost : Infinity;
}

/** Whether `query` is the end of the dotted `name`, except that its last part may be a prefix. */
function matchesQualifiedName(name, query) {
  const offset = `.${name}`.lastIndexOf(`.${query}`);
  return offset >= 0 && !name.slice(offset + query.length).includes(".");
}

/** Returns the entries that match `query` as a qualified name, or that match all of `words`. */
function findMatches(query, words) {
  searchEntries ??= buildSearchEntries();
  const isQualified = query.includes(".");
  const matches = [];
  let [tableName, relationName] = ["", ""];
  for (const entry of searchEntries) {
    if (!entry.column) [tableName, relationName] = [entry.name, getRelationName(entry.node)];
    let cost = computeMatchCost(entry, words, tableName);
    if (isQualified && relationName && !isTest(entry.node)) {
      const name = entry.column ? `${relationName}.${entry.name}` : relationName;
      if (matchesQualifiedName(name, query)) cost = name.endsWith(query) ? -2 : -1;
    }
    if (cost < Infinity) matches.push({ entry, cost });
  }
  return matches.sort((a, b) => a.cost - b.cost).map((match) => match.entry);
}

/**
 * Highlights `words` in `text`, starting at most `contextLength` characters before the first match.
 */
function highlightMatches(text, words, contextLength = Infinity) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.join("|")})`, "i");
  const start = Math.max(0, text.search(pattern) - contextLength);
  const pieces = text.slice(start, start + 200).split(pattern);
  return [
    start > 0 && "…",
    pieces.map((piece, index) => (index % 2 ? createHtml("mark", piece) : piece)),
  ];
}

function renderSearchResult({ node, column }, words) {
  const description = (column ?? node).description;
  return createHtml(
    "a.result",
    { href: buildNodeRoute(node, { column: column?.name }), role: "option", tabindex: -1 },
    renderMarker(node),
    createHtml("span.name", highlightMatches(column?.name ?? node.title, words)),
    createHtml("span.where", column ? `column of ${node.title}` : getKindLabel(node)),
    description && createHtml("span.excerpt", highlightMatches(description, words, 40)),
  );
}

function createSearchDialog() {
  const prompt = "Search names, columns, tags and descriptions";
  const input = createHtml("input", {
    placeholder: prompt,
    "aria-label": prompt,
    spellcheck: "false",
  });
  const results = createHtml("div.results", { role: "listbox" });
  const count = createHtml("span", { role: "status" });
  const keys = createHtml(
    "span.keys",
    createHtml("kbd", "↑"),
    createHtml("kbd", "↓"),
    " select ",
    createHtml("kbd", "Enter"),
    " open",
  );
  const moreButton = createHtml("button.more", { onclick: showNextPage }, "Show more");
  moreButton.hidden = true;
  const footer = createHtml("footer", count, moreButton, keys);
  const dialog = createHtml("dialog.search", input, results, footer);
  let [matches, words, selectedIndex] = [[], [], 0];

  function selectResult(index) {
    if (index >= results.childElementCount) appendResults();
    const options = [...results.children];
    selectedIndex = clampValue(index, 0, Math.max(0, options.length - 1));
    options.forEach((option, otherIndex) =>
      option.setAttribute("aria-selected", otherIndex === selectedIndex),
    );
    options[selectedIndex]?.scrollIntoView({ block: "nearest" });
  }
  function appendResults() {
    const page = matches.slice(results.childElementCount).slice(0, SEARCH_PAGE_SIZE);
    results.append(...page.map((entry) => renderSearchResult(entry, words)));
    moreButton.hidden = results.childElementCount >= matches.length;
  }
  function showNextPage() {
    const firstIndex = results.childElementCount;
    appendResults();
    selectResult(firstIndex);
    results.children[firstIndex].scrollIntoView({ block: "start" });
    input.focus();
  }
  input.addEventListener("input", () => {
    const query = normalizeName(input.value).trim();
    words = query.split(/[\s.]+/).filter(Boolean);
    matches = words.length ? findMatches(query, words) : [];
    results.replaceChildren();
    appendResults();
    count.textContent = words.length ? formatCount(matches.length, "result") : "";
    selectResult(0);
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Tab") return;
    // Focus stays in the dialog, instead of leaving for the browser's own controls.
    event.preventDefault();
    (event.target === input && !moreButton.hidden ? moreButton : input).focus();
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) selectResult(selectedIndex + step);
    else if (event.key === "Enter") results.children[selectedIndex]?.click();
    else return;
    event.preventDefault();
  });
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog || event.target.closest("a")) dialog.close();
  });

  function openDialog() {
    dialog.showModal();
    input.select();
  }
  document.addEventListener("keydown", (event) => {
    const isShortcut = event.key === "/" || (event.key === "k" && (event.ctrlKey || event.metaKey));
    if (isShortcut && !dialog.open) {
      event.preventDefault();
      openDialog();
    }
  });
  return { dialog, open: openDialog };
}
