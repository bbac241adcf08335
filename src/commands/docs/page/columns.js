// Column lineage, in the format of `serialize_site_lineage`.

let areColumnsLinked = false;

function findColumn(node, name) {
  return (
    node.columns.find((column) => column.name === name) ??
    node.columns.find((column) => column.name.toLowerCase() === name?.toLowerCase())
  );
}

/** Returns the column of `node` for each of `names`, and adds those that the catalog lacks. */
function resolveColumns(node, names) {
  const exactNames = new Set(names);
  const byName = new Map(node.columns.map((column) => [column.name, column]));
  const byFoldedName = new Map(
    node.columns
      .filter((column) => !exactNames.has(column.name))
      .map((column) => [column.name.toLowerCase(), column]),
  );
  return names.map((name) => {
    let column = byName.get(name) ?? byFoldedName.get(name.toLowerCase());
    if (!column) node.columns.push((column = { name }));
    return Object.assign(column, { node, upstream: [], downstream: [] });
  });
}

/**
 * Sets `node`, `upstream` and `downstream` on each column that has lineage. Views call this before
 * they read columns, so that the page loads without it.
 */
function linkColumns() {
  if (areColumnsLinked) return;
  areColumnsLinked = true;
  const entries = project.column_lineage;
  const columns = entries.map((entry) => {
    const node = nodesById.get(entry.id);
    if (!node) return [];
    node.isOpaque = entry.opaque;
    return resolveColumns(
      node,
      entry.columns.map(([name]) => name),
    );
  });
  columns.forEach((nodeColumns, nodeIndex) =>
    nodeColumns.forEach((column, columnIndex) => {
      const items = entries[nodeIndex].columns[columnIndex];
      for (let index = 1; index < items.length; index += 2) {
        const input = columns[items[index]][items[index + 1]];
        if (!input || input === column || isTest(column.node)) continue;
        column.upstream.push(input);
        input.downstream.push(column);
      }
    }),
  );
}

/**
 * Follows `column` upstream and downstream, up to the two depths. Returns `columnsByNode`, nearest
 * first, the `edges` as pairs of nodes, and the `upstream` and `downstream` sets of columns.
 */
function traceColumn(column, upstreamDepth, downstreamDepth) {
  const depths = new Map([[column, 0]]);
  const edges = [];
  function followColumns(direction, maxDepth) {
    const visited = new Map([[column, 0]]);
    for (const [current, depth] of visited) {
      if (depth >= maxDepth) break;
      for (const next of current[direction] ?? []) {
        const edge = [current.node, next.node];
        edges.push(direction === "upstream" ? edge.reverse() : edge);
        if (!visited.has(next)) visited.set(next, depth + 1);
        if (!depths.has(next)) depths.set(next, depth + 1);
      }
    }
    visited.delete(column);
    return new Set(visited.keys());
  }
  const upstream = followColumns("upstream", upstreamDepth);
  const downstream = followColumns("downstream", downstreamDepth);
  const nearestFirst = [...depths.keys()].sort((a, b) => depths.get(a) - depths.get(b));
  const columnsByNode = groupBy(nearestFirst, (member) => member.node);
  return { column, columnsByNode, edges, upstream, downstream };
}

/** Returns the nodes that were not analysed, and through which a traced path may continue. */
function findOpaqueNodes({ column, upstream, downstream }) {
  const getNodes = (columns) => [...new Set([column, ...columns].map((member) => member.node))];
  const children = getNodes(downstream).flatMap((node) => node.children);
  const candidates = [...getNodes(upstream), ...children];
  return [...new Set(candidates.filter((node) => node.isOpaque))];
}
