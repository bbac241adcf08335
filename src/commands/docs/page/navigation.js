// Routes, and the state of each history entry, which Back, Forward and a reload restore.

const DBT_SECTIONS = { depends_on: "parents", referenced_by: "children", sql: "code" };

/** Accessing a storage can throw, as in a sandboxed frame. The result is then null. */
function tryStorage(callback) {
  try {
    return callback();
  } catch {
    return null;
  }
}

function decodeFragment(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Converts a path of dbt's site, such as `model/ID#columns`, to `[view, parameters]`. */
function parseDbtRoute(path) {
  const [address, anchor] = path.split("#");
  const [kind, name] = address.split("?")[0].split("/").map(decodeFragment);
  const section = anchor && (Object.hasOwn(DBT_SECTIONS, anchor) ? DBT_SECTIONS[anchor] : anchor);
  if (!name || kind === "overview") return ["", { section }];
  return kind === "source_list" ? ["source", { name, section }] : ["node", { id: name, section }];
}

const isAnchorFragment = (fragment) => /^#(?!!?\/)./.test(fragment);

/** Returns `[view, parameters]` from the URL fragment. */
function parseCurrentRoute() {
  const fragment = location.hash;
  if (fragment.startsWith("#!/")) return parseDbtRoute(fragment.slice(3));
  if (isAnchorFragment(fragment)) return ["", { section: decodeFragment(fragment.slice(1)) }];
  const [path, query] = fragment.slice(2).split("?");
  return [path, Object.fromEntries(new URLSearchParams(query))];
}

/** Returns the URL fragment of the current view, with `changes` applied to its parameters. */
function buildUpdatedRoute(changes) {
  const [name, parameters] = parseCurrentRoute();
  return buildRoute(name, { ...parameters, ...changes });
}

/** Ignores case and punctuation, because Markdown tools differ in how they derive anchors. */
const normalizeAnchor = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Returns the heading or column named `anchor`. `NAME-1` is the second heading named `NAME`. */
function findAnchorTarget(container, anchor) {
  const candidates = [
    ...container.querySelectorAll(".prose :is(h1, h2, h3, h4, h5, h6)"),
    ...container.querySelectorAll("a.column"),
  ];
  const findMatches = (elements, name) =>
    elements.filter((element) => normalizeAnchor(element.textContent) === normalizeAnchor(name));
  const [, name = anchor, index] = anchor.match(/^(.*)-(\d+)$/) ?? [];
  return findMatches(candidates, anchor)[0] ?? findMatches(candidates, name)[index];
}

/** Returns the element that the `section` parameter names. Its table of contents uses `@NAME`. */
function findSectionTarget(container, section) {
  const name = CSS.escape(section.replace(/^@/, "").toLowerCase());
  const heading = container.querySelector(`[data-section="${name}"] > header > h2`);
  return (!section.startsWith("@") && findAnchorTarget(container, section)) || heading;
}

function focusElement(element, options) {
  if (!element.matches("a[href], button, select, [tabindex]")) element.tabIndex = -1;
  element.focus(options);
}

const STATE_STORAGE_KEY = "drumlin-history";
const MAX_STORED_STATES = 100;

/** Maps the key of a history entry to `{widgets, scroll, focus}`. */
const entryStates = new Map(
  tryStorage(() => JSON.parse(sessionStorage.getItem(STATE_STORAGE_KEY))),
);
let currentEntry;
let widgetCounts;

/**
 * Makes `currentEntry` the state of the current history entry, and returns whether it existed. A
 * new entry starts with a copy of `inheritedWidgets`.
 */
function enterHistoryEntry(inheritedWidgets = {}) {
  const key = history.state?.key ?? `${Date.now()} ${Math.random()}`;
  tryStorage(() => history.replaceState({ key }, ""));
  const isRestored = entryStates.has(key);
  if (!isRestored) entryStates.set(key, { widgets: structuredClone(inheritedWidgets) });
  currentEntry = entryStates.get(key);
  widgetCounts = new Map();
  return isRestored;
}

function storeEntryStates() {
  const text = JSON.stringify([...entryStates].slice(-MAX_STORED_STATES));
  tryStorage(() => sessionStorage.setItem(STATE_STORAGE_KEY, text));
}

/**
 * Returns a widget's mutable state in the current history entry. Widgets with the same `name` are
 * distinguished by the order in which the view creates them.
 */
function getWidgetState(name, initialState) {
  const index = widgetCounts.get(name) ?? 0;
  widgetCounts.set(name, index + 1);
  return (currentEntry.widgets[`${name} ${index}`] ??= initialState);
}

const listScrollContainers = (main) => [main, ...main.querySelectorAll("pre, .scrolls")];

const readScrollPositions = (main) =>
  listScrollContainers(main).map((element) => [element.scrollLeft, element.scrollTop]);

function applyScrollPositions(main, positions = []) {
  listScrollContainers(main).forEach((element, index) =>
    element.scrollTo(...(positions[index] ?? [0, 0])),
  );
}

/** A control that stays on the page when it changes the route has a `data-key`. */
const getFocusKey = (element) =>
  element.dataset.key ?? element.getAttribute("href") ?? element.ariaLabel ?? element.textContent;

const findByFocusKey = (main, key) =>
  [...main.querySelectorAll("a, button, select, [tabindex]")].filter(
    (element) => getFocusKey(element) === key,
  );

/** Returns `[key, index]`, which identifies `element` after the view is rendered again. */
function describeFocus(main, element) {
  const key = getFocusKey(element);
  return [key, findByFocusKey(main, key).indexOf(element)];
}
