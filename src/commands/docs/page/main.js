// The page layout, and the router that selects a view from the URL fragment.

const VIEWS = new Map([
  ["", { label: "Overview", render: renderOverview }],
  ["lineage", { label: "Lineage", render: renderLineageView }],
  ["runs", { label: "Runs", render: renderRunsView }],
  ["history", { label: "History", render: renderHistoryView }],
  ["node", { render: renderNodeView }],
  ["source", { render: renderSourceView }],
]);

function createThemeSwitch() {
  const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const button = createHtml(
    "button.theme",
    { title: "Light or dark", "aria-label": "Light or dark" },
    createHtml("i"),
  );
  function applyTheme(theme) {
    root.dataset.theme = theme ?? (darkSchemeQuery.matches ? "dark" : "light");
    for (const canvas of document.querySelectorAll("canvas"))
      canvas.dispatchEvent(new Event("repaint"));
  }
  const applyStoredTheme = () =>
    applyTheme(tryStorage(() => localStorage.getItem("drumlin-theme")));
  button.addEventListener("click", () => {
    applyTheme(root.dataset.theme === "dark" ? "light" : "dark");
    tryStorage(() => localStorage.setItem("drumlin-theme", root.dataset.theme));
  });
  darkSchemeQuery.addEventListener("change", applyStoredTheme);
  applyStoredTheme();
  return button;
}

/** Renders the current route into `main` whenever it changes, and then calls `onRender`. */
function startRouter(main, onRender) {
  let previous = {};
  let focusedElement = main;
  let pendingFocus;

  function saveEntryState() {
    currentEntry.scroll = readScrollPositions(main);
    currentEntry.focus = focusedElement === main ? null : describeFocus(main, focusedElement);
  }
  /** A graph is drawn asynchronously, so this runs again when its boxes exist. */
  function applyPendingFocus() {
    if (!pendingFocus || document.activeElement !== main) return;
    const [key, index] = pendingFocus;
    findByFocusKey(main, key)[index]?.focus({ preventScroll: true });
  }
  function revealRouteTarget() {
    const { section } = parseCurrentRoute()[1];
    const target = section ? findSectionTarget(main, section) : main.querySelector(".chosen");
    if (target) {
      target.scrollIntoView({ block: target.matches(".column") ? "center" : "start" });
      focusElement(target, { preventScroll: true });
    }
    return Boolean(target);
  }
  function renderRoute() {
    const [name, parameters] = parseCurrentRoute();
    const isSameView = name === previous.name;
    const isSamePage = isSameView && name !== "lineage" && parameters.id === previous.id;
    const keepsFocus = isSameView && name !== "node" && "key" in focusedElement.dataset;
    if (currentEntry) saveEntryState();
    const lastEntry = currentEntry;
    const isRestored = enterHistoryEntry(isSamePage ? lastEntry.widgets : {});
    previous = { name, id: parameters.id };

    const content = VIEWS.get(name)?.render(parameters) ?? renderNotFound("such page");
    replaceContent(main, createHtml("div.view", content));
    onRender(name, parameters);
    fitTables(main);
    main.focus();
    pendingFocus = isRestored ? currentEntry.focus : keepsFocus && lastEntry.focus;
    const keepsScroll = isSamePage && parameters.section;
    applyScrollPositions(main, keepsScroll && !isRestored ? lastEntry.scroll : currentEntry.scroll);
    if (isRestored || !revealRouteTarget()) applyPendingFocus();
  }

  document.addEventListener("focusin", ({ target }) => {
    focusedElement = main.contains(target) ? target : main;
  });
  main.addEventListener("graphdrawn", applyPendingFocus);
  document.addEventListener("click", (event) => {
    // A link to the current URL fires no `hashchange`.
    const href = event.target.closest("a")?.getAttribute("href");
    if (!href?.startsWith("#") || new URL(href, location).hash !== location.hash) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (revealRouteTarget() || parseCurrentRoute()[1].section) return;
    main.scrollTop = 0;
    main.focus();
  });
  addEventListener("hashchange", renderRoute);
  addEventListener("resize", () => fitTables(main));
  addEventListener("pagehide", () => {
    saveEntryState();
    storeEntryStates();
  });
  history.scrollRestoration = "manual";
  renderRoute();
}

function startApp() {
  const search = createSearchDialog();
  const tree = createProjectTree();
  const main = createHtml("main", { tabindex: -1 });
  const tabs = [...VIEWS]
    .filter(([, view]) => view.label)
    .map(([name, view]) => createHtml("a", { href: buildRoute(name) }, view.label));
  const logo = createSvg(
    "svg",
    { viewBox: "0 0 24 24" },
    createSvg("path", { d: "M1 19C3 9 6 6 9 6c5 0 8 9 14 13z" }),
  );
  document.body.append(
    createHtml(
      "header.top",
      createTreeToggle(tree.element, main),
      createHtml("a.brand", { href: buildRoute("") }, logo, createHtml("span", project.name)),
      createHtml("nav.views", tabs),
      createHtml(
        "button.find",
        { onclick: search.open, "aria-label": "Search" },
        createIcon("M10 3a7 7 0 1 0 0 14a7 7 0 0 0 0-14m5 12l6 6"),
        createHtml("span", "Search"),
        createHtml("kbd", "/"),
      ),
      createThemeSwitch(),
    ),
    tree.element,
    main,
    search.dialog,
  );
  startRouter(main, (name, parameters) => {
    for (const tab of tabs) tab.classList.toggle("current", tab.hash === buildRoute(name));
    tree.revealNode(nodesById.get(parameters.id ?? parameters.focus));
    const title = main.querySelector("h1").textContent;
    document.title = title === project.name ? title : `${title} · ${project.name}`;
  });
}

startApp();
