// Renders descriptions and code. No other file converts text to markup.

Prism.manual = true;

const MAX_HIGHLIGHT_LENGTH = 100_000;
const sqlWithJinja = {
  jinja: { pattern: /\{\{[\s\S]*?\}\}|\{%[\s\S]*?%\}/, greedy: true },
  "jinja-comment": { pattern: /\{#[\s\S]*?#\}/, greedy: true },
  ...Prism.languages.sql,
};

/** Maps each asset's path to its `data:` URL if it is an embedded image, and otherwise to null. */
const assets = new Map(Object.entries(project.assets));
const markdown = markdownit({ html: false, linkify: true });
const getAssetPath = (url) => markdown.normalizeLinkText(url).replace(/^\.?\//, "");
const isExternalUrl = (url) => /^(https?:\/\/|mailto:)/i.test(url);
const EXTERNAL_LINK_ATTRIBUTES = { target: "_blank", rel: "noopener noreferrer" };

markdown.validateLink = (url) =>
  isExternalUrl(url) || url.startsWith("#") || assets.has(getAssetPath(url));

markdown.renderer.rules.link_open = (tokens, index, options, _, renderer) => {
  const link = tokens[index];
  const url = link.attrGet("href");
  if (isAnchorFragment(url)) {
    link.attrSet("href", buildUpdatedRoute({ section: decodeFragment(url.slice(1)) }));
  } else if (!url.startsWith("#")) {
    link.attrs.push(...Object.entries(EXTERNAL_LINK_ATTRIBUTES));
    if (!isExternalUrl(url)) link.attrSet("href", `./${markdown.normalizeLink(getAssetPath(url))}`);
  }
  return renderer.renderToken(tokens, index, options);
};

// Only project assets are loaded as images: a remote image would let its host track readers.
markdown.renderer.rules.image = (tokens, index) => {
  const url = tokens[index].attrGet("src");
  const label = tokens[index].content;
  const content = assets.get(getAssetPath(url));
  if (content) return createHtml("img", { src: content, alt: label }).outerHTML;
  const attributes = isExternalUrl(url) ? { href: url, ...EXTERNAL_LINK_ATTRIBUTES } : {};
  return createHtml("a", attributes, `Image: ${label || url}`).outerHTML;
};

// markdown-it aligns cells with a `style` attribute, which the content security policy blocks.
markdown.renderer.rules.th_open = markdown.renderer.rules.td_open = (tokens, index) => {
  const alignment = tokens[index].attrGet("style")?.split(":")[1] ?? "left";
  return `<${tokens[index].tag} align="${alignment}">`;
};

function renderMarkdown(text) {
  const element = createHtml("div.prose");
  element.innerHTML = markdown.render(String(text));
  return element;
}

const renderExternalLink = (url) =>
  isExternalUrl(url) ? createHtml("a", { href: url, ...EXTERNAL_LINK_ATTRIBUTES }, url) : url;

function highlightCode(code) {
  const renderToken = (token) =>
    typeof token === "string"
      ? token
      : createHtml(`span.token-${token.type}`, [token.content].flat().map(renderToken));
  return code.length > MAX_HIGHLIGHT_LENGTH
    ? code
    : Prism.tokenize(code, sqlWithJinja).map(renderToken);
}

/** Renders a tabbed code viewer. `versions` is a list of `[label, code]` pairs. */
function renderCodeViewer(versions) {
  const state = getWidgetState("code", { index: 0 });
  const code = createHtml("code");
  const tabs = versions.map(([label], index) =>
    createHtml("button", { onclick: () => showVersion(index) }, label),
  );
  const copyButton = createHtml(
    "button.copy",
    { onclick: copyCode, hidden: !navigator.clipboard },
    "Copy",
  );
  function showVersion(index) {
    state.index = index;
    tabs.forEach((tab, otherIndex) => tab.setAttribute("aria-pressed", otherIndex === index));
    replaceContent(code, highlightCode(versions[index][1].replace(/^\s*\n/, "").trimEnd()));
    copyButton.textContent = "Copy";
  }
  function copyCode() {
    navigator.clipboard.writeText(code.textContent).then(
      () => (copyButton.textContent = "Copied"),
      () => (copyButton.textContent = "Copy failed"),
    );
  }
  showVersion(Math.min(state.index, versions.length - 1));
  return createHtml(
    "div.card.code",
    createHtml("div.tabs", tabs, copyButton),
    createHtml("pre", code),
  );
}
