// The embedded project data, with each ID resolved to its node. Parents precede their children.

const project = JSON.parse(document.getElementById("data").textContent);
const nodesById = new Map(project.nodes.map((node) => [node.id, node]));

const isTest = (node) => node.kind === "test" || node.kind === "unit_test";
const isHidden = (node) => node.docs?.show === false;
const isFailure = (status) =>
  ["error", "fail", "runtime error", "partial success"].includes(status);
const hasFailed = (node) => isFailure(node.lastExecuted?.status);
const needsAttention = (result) => isFailure(result?.status) || result?.status === "warn";

/** Returns the latest result of `node`, or the failure or warning that later runs skipped. */
const getCurrentResult = (node) =>
  needsAttention(node.lastExecuted) ? node.lastExecuted : node.last;
const buildNodeRoute = (node, parameters) => buildRoute("node", { id: node.id, ...parameters });

/**
 * Returns the directory names of `node`, prefixed by its package unless that is the root project.
 */
function getDirectories(node) {
  const isGroupedByKind = ["source", "exposure", "metric", "semantic_model"].includes(node.kind);
  const directories = isGroupedByKind
    ? [`${replaceUnderscores(node.kind)}s`, node.source].filter(Boolean)
    : node.path.split("/").slice(0, -1);
  return node.package === project.name ? directories : [node.package, ...directories];
}

function linkNodes() {
  const resolveIds = (ids = []) => [...new Set(ids)].map((id) => nodesById.get(id)).filter(Boolean);
  for (const node of project.nodes) {
    const title = node.source ? `${node.source}.${node.name}` : node.name;
    Object.assign(node, {
      title: node.version ? `${title}.v${node.version}` : title,
      parents: resolveIds(node.parents),
      macros: resolveIds(node.macros),
      columns: node.columns ?? [],
      tags: node.tags ?? [],
      children: [],
      tests: [],
      callers: [],
      results: [],
      freshness: project.freshness[node.id],
    });
  }
  for (const node of project.nodes) {
    for (const macro of node.macros) macro.callers.push(node);
    for (const parent of node.parents) {
      if (!isTest(node)) parent.children.push(node);
      else if ((node.attached_to ?? parent.id) === parent.id) parent.tests.push(node);
    }
  }
}

/**
 * Attaches each run result to its node. `lastExecuted` ignores skips, which do not resolve a
 * failure.
 */
function linkResults() {
  for (const run of project.runs) {
    run.failures = run.results.filter((result) => isFailure(result.status));
    for (const result of run.results) {
      result.run = run;
      result.node = nodesById.get(result.id);
      result.node?.results.push(result);
    }
  }
  for (const node of project.nodes) {
    node.last = node.results.at(-1);
    node.lastExecuted = node.results.findLast((result) => result.status !== "skipped");
  }
}

linkNodes();
linkResults();

const listedNodes = project.nodes.filter((node) => !isHidden(node));
const lineageNodes = project.nodes.filter((node) => !isTest(node) && node.kind !== "macro");

/** Returns the category that determines the color of `node`. */
const getCategory = (node) =>
  node.materialized === "incremental" ? "incremental" : isTest(node) ? "test" : node.kind;

/** Returns the materialization of `node`, or its resource type if it has none. */
const getKindLabel = (node) => node.materialized ?? replaceUnderscores(node.kind);
