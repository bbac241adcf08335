// DOM helpers. A string child always becomes a text node and is never parsed as markup.

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

/**
 * Returns a function that is called as in `createHtml("a.chip", {href}, "text")`. The attributes
 * are optional, and falsy children other than 0 are skipped.
 */
const createElementFactory =
  (createElement) =>
  (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const element = createElement(tag);
    element.classList.add(...classes.filter(Boolean));
    return populateElement(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  };

const createHtml = createElementFactory((tag) => document.createElement(tag));
const createSvg = createElementFactory((tag) =>
  document.createElementNS("http://www.w3.org/2000/svg", tag),
);

function replaceContent(element, ...children) {
  element.replaceChildren();
  return populateElement(element, {}, children);
}

/** Returns the URL fragment of `view`, as in `buildRoute("node", {id, column})`. */
function buildRoute(view, parameters = {}) {
  const entries = Object.entries(parameters).filter(([, value]) => value != null);
  return `#/${view}${entries.length ? `?${new URLSearchParams(entries)}` : ""}`;
}

function groupBy(items, getKey) {
  const groups = new Map();
  for (const item of items) {
    const key = getKey(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const sumValues = (items, getValue) => items.reduce((total, item) => total + getValue(item), 0);
const findMaximum = (items, getValue) =>
  items.reduce((maximum, item) => Math.max(maximum, getValue(item)), -Infinity);
const findMinimum = (items, getValue) => -findMaximum(items, (item) => -getValue(item));
const clampValue = (value, low, high) => Math.min(high, Math.max(low, value));
