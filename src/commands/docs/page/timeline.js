// The timeline of a run: one lane per thread and one bar per node.

const LANE_HEIGHT = 30;

/** Returns the smallest round number of milliseconds that is at least `minimum`. */
function chooseTickStep(minimum) {
  const power = 10 ** Math.floor(Math.log10(minimum));
  const steps =
    minimum > 10_000
      ? [15, 30, 60, 120, 300, 600, 1800, 3600].map((seconds) => seconds * 1000)
      : [1, 2, 5, 10].map((factor) => factor * power);
  return steps.find((step) => step >= minimum) ?? minimum;
}

/** Paints only the visible time range, because a run may have tens of thousands of bars. */
function paintLanes(canvas, lanes, { from, span }) {
  const [width, height] = [canvas.clientWidth, (lanes.length + 1) * LANE_HEIGHT];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colors = new Map();
  const setFillColor = (name) => {
    if (!colors.has(name))
      colors.set(name, style.getPropertyValue(`--${name}`) || style.getPropertyValue("--model"));
    context.fillStyle = colors.get(name);
  };
  const timeToX = (time) => ((time - from) / span) * width;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${style.fontFamily}`;

  const step = chooseTickStep((span * 100) / width);
  for (let time = Math.ceil(from / step) * step; time < from + span; time += step) {
    setFillColor("line");
    context.fillRect(Math.round(timeToX(time)), 6, 1, height);
    setFillColor("faint");
    const label =
      step < 1000 && time >= 1000 ? `${+(time / 1000).toFixed(4)} s` : formatDuration(time);
    if (timeToX(time) + 5 + context.measureText(label).width <= width)
      context.fillText(label, timeToX(time) + 5, 18);
  }
  lanes.forEach((bars, lane) => {
    const top = (lane + 1) * LANE_HEIGHT + 3;
    for (const bar of bars) {
      const [left, right] = [Math.max(0, timeToX(bar.from)), Math.min(width, timeToX(bar.to))];
      if (right < left) continue;
      setFillColor(bar.color);
      context.fillRect(
        left,
        top,
        Math.max(bar.color === "bad" ? 3 : 0.5, right - left - (right - left > 3 ? 1 : 0)),
        LANE_HEIGHT - 6,
      );
      if (right - left > 46) {
        setFillColor("surface");
        context.fillText(
          truncateMiddle(bar.title, Math.floor((right - left - 10) / 6.2)),
          left + 5,
          top + 16,
          right - left - 10,
        );
      }
    }
  });
}

function formatReadout({ title, result }) {
  const refresh = hasRefresh(result) ? ` (${result.refresh})` : "";
  return `${title}: ${result.status}${refresh} in ${formatDuration(getDuration(result))}`;
}

function renderTimeline(run) {
  const timedResults = run.results.filter((result) => result.thread && result.start != null);
  if (timedResults.length === 0) return renderEmptyState("No node of this run started.");
  const start = findMinimum(timedResults, (result) => result.start);
  const total = Math.max(1, findMaximum(timedResults, (result) => result.end) - start);
  const threads = [...groupBy(timedResults, (result) => result.thread)].sort(([a], [b]) =>
    compareNaturally(a, b),
  );
  const buildBar = (result) => ({
    result,
    title: result.node?.title ?? result.id,
    from: result.start - start,
    to: result.end - start,
    color: isFailure(result.status) ? "bad" : result.node ? getCategory(result.node) : "test",
  });
  const lanes = threads.map(([, results]) => results.map(buildBar));
  const view = getWidgetState("timeline", { from: 0, span: total });
  const canvas = createHtml("canvas", {
    role: "img",
    tabindex: -1,
    "aria-label": `${formatCount(timedResults.length, "node")} on ${formatCount(lanes.length, "thread")}`,
    style: { height: `${(lanes.length + 1) * LANE_HEIGHT}px` },
  });
  const hint = "Hover over a bar to see its node. Drag across a time range to zoom in.";
  const readout = createHtml("span.readout", hint);
  const selection = createHtml("div.stretch", { hidden: true });
  const resetButton = createHtml(
    "button",
    { hidden: view.span >= total, onclick: showWholeRun },
    "Whole run",
  );
  const paintCanvas = () => canvas.clientWidth > 0 && paintLanes(canvas, lanes, view);
  const xToTime = (x) => view.from + clampValue(x / canvas.clientWidth, 0, 1) * view.span;

  function showRange(from, to) {
    Object.assign(view, { from, span: Math.max(0.5, to - from) });
    resetButton.hidden = view.span >= total;
    paintCanvas();
  }
  function showWholeRun() {
    showRange(0, total);
    canvas.focus(); // The button is now hidden.
  }
  function findBarAt({ offsetX, offsetY }) {
    const bars = lanes[Math.floor(offsetY / LANE_HEIGHT) - 1] ?? [];
    const findBarWithin = (tolerance) =>
      bars.find(
        (bar) => bar.from <= xToTime(offsetX + tolerance) && xToTime(offsetX - tolerance) <= bar.to,
      );
    return findBarWithin(0) ?? findBarWithin(2);
  }
  let anchor = null;
  populateElement(
    canvas,
    {
      onpointerdown(event) {
        anchor = event.offsetX;
        canvas.setPointerCapture(event.pointerId);
      },
      onpointermove(event) {
        const bar = findBarAt(event);
        canvas.style.cursor = bar?.result.node ? "pointer" : "";
        readout.textContent = bar
          ? formatReadout(bar)
          : hint;
        selection.hidden = anchor === null;
        Object.assign(selection.style, {
          left: `${Math.min(anchor, event.offsetX)}px`,
          width: `${Math.abs(event.offsetX - anchor)}px`,
        });
      },
      onpointerup(event) {
        if (anchor === null) return;
        const [left, right] = [Math.min(anchor, event.offsetX), Math.max(anchor, event.offsetX)];
        const result = findBarAt(event)?.result;
        if (right - left > 5) showRange(xToTime(left), xToTime(right));
        else if (result?.node) location.hash = buildResultRoute(result);
        [anchor, selection.hidden] = [null, true];
      },
      onrepaint: paintCanvas,
    },
    [],
  );
  new ResizeObserver(paintCanvas).observe(canvas);

  const colors = [...new Set(lanes.flat().map((bar) => bar.color))];
  return createHtml(
    "figure.timeline.card",
    createHtml(
      "div.lanes",
      createHtml(
        "div.threads",
        threads.map(([name]) => createHtml("div", name)),
      ),
      createHtml("div.plot", canvas, selection),
    ),
    createHtml(
      "figcaption",
      renderLegend(
        colors.map((name) => [name, name === "bad" ? "failed" : replaceUnderscores(name)]),
      ),
      readout,
      resetButton,
    ),
  );
}
