// The directory tree in the sidebar. A directory's entries are created when it is first opened.

function buildDirectoryTree(nodes) {
  const createDirectory = () => ({ directories: new Map(), nodes: [], size: 0 });
  const root = createDirectory();
  for (const node of nodes) {
    let directory = root;
    for (const name of getDirectories(node)) {
      if (!directory.directories.has(name)) directory.directories.set(name, createDirectory());
      directory = directory.directories.get(name);
      directory.size += 1;
    }
    directory.nodes.push(node);
  }
  return root;
}

function createProjectTree() {
  const root = buildDirectoryTree(
    listedNodes.filter((node) => !node.test && node.kind !== "unit_test"),
  );
  const element = createHtml("nav.tree", { "aria-label": "Project" });
  const links = new Map();

  function populateDirectory(directory, container) {
    if (directory.isPopulated) return;
    directory.isPopulated = true;
    for (const [name, subdirectory] of [...directory.directories].sort(([a], [b]) =>
      compareNaturally(a, b),
    )) {
      subdirectory.content = createHtml("div");
      const summary = createHtml(
        "summary",
        createHtml("span", name),
        createHtml("small", formatNumber(subdirectory.size)),
      );
      subdirectory.details = createHtml(
        "details",
        { ontoggle: () => populateDirectory(subdirectory, subdirectory.content) },
        summary,
        subdirectory.content,
      );
      container.append(subdirectory.details);
    }
    for (const node of directory.nodes.sort((a, b) => compareNaturally(a.title, b.title))) {
      const name = createHtml("span", node.source ? node.name : node.title);
      links.set(
        node,
        createHtml(
          "a",
          { href: buildNodeRoute(node), title: node.title },
          renderMarker(node),
          name,
        ),
      );
      container.append(links.get(node));
    }
  }

  function openDirectories(names) {
    let directory = root;
    for (const name of names) {
      directory = directory.directories.get(name);
      if (!directory) return;
      populateDirectory(directory, directory.content);
      directory.details.open = true;
    }
  }

  /** Highlights the entry of `node` and scrolls to it. Without a `node`, clears the highlight. */
  function revealNode(node) {
    element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!node) return;
    openDirectories(getDirectories(node));
    links.get(node)?.setAttribute("aria-current", "page");
    links.get(node)?.scrollIntoView({ block: "nearest" });
  }

  populateDirectory(root, element);
  openDirectories(["models"]);
  return { element, revealNode };
}

/** Returns the button that shows `tree` in place of `main`, in a window too narrow for both. */
function createTreeToggle(tree, main) {
  const button = createHtml(
    "button.tree-toggle",
    { "aria-label": "Project tree", "aria-expanded": "false" },
    createIcon("M3 6h18M3 12h18M3 18h18"),
  );
  const isOpen = () => button.ariaExpanded === "true";
  function setOpen(shouldOpen) {
    button.ariaExpanded = String(shouldOpen);
    tree.classList.toggle("open", shouldOpen);
    main.inert = shouldOpen;
    if (!shouldOpen) return;
    (tree.querySelector("[aria-current]") ?? tree.querySelector("summary, a"))?.focus();
  }
  button.addEventListener("click", () => setOpen(!isOpen()));
  // These listeners precede the router's, which focuses `main`.
  document.addEventListener("click", (event) => event.target.closest("a") && setOpen(false));
  addEventListener("hashchange", () => setOpen(false));
  addEventListener("resize", () => button.checkVisibility() || setOpen(false));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !isOpen()) return;
    setOpen(false);
    button.focus();
  });
  return button;
}
