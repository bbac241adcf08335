// Pans and zooms a graph, by mouse, touch and keyboard.

/** A graph opens whole if its names are then 9 px high, and otherwise in part, with 10 px names. */
const MIN_WHOLE_SCALE = 0.7;
const READABLE_SCALE = 0.78;
const MAX_SCALE = 2.5;
const VIEWPORT_MARGIN = { x: 28, y: 28 };
const PAN_STEPS = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};
const ZOOM_FACTORS = { "+": 1.25, "=": 1.25, "-": 0.8 };

/**
 * Positions `scene`, whose extent is `size`, within `frame`. `state` holds the scene point at the
 * frame's center, the scale, and the `mode`, which determines the effect of a resize:
 * - `initial` shows the whole graph if that is readable, and otherwise the part around `anchor`;
 * - `fit` shows the whole graph;
 * - `manual` keeps the user's center and scale.
 */
function createViewport(frame, scene, size, anchor, state) {
  const getUsableWidth = () => frame.clientWidth - 2 * VIEWPORT_MARGIN.x;
  const getUsableHeight = () => frame.clientHeight - 2 * VIEWPORT_MARGIN.y;
  const computeFitScale = () =>
    clampValue(Math.min(getUsableWidth() / size.width, getUsableHeight() / size.height), 0.01, 1);

  function updateState(changes) {
    const { x, y, scale } = Object.assign(state, changes);
    const offset = [frame.clientWidth / 2 - x * scale, frame.clientHeight / 2 - y * scale];
    scene.setAttribute("transform", `translate(${offset.join(" ")}) scale(${scale})`);
  }
  function refitView(mode = state.mode) {
    if (frame.clientWidth === 0) return;
    if (mode === "manual") return updateState({});
    const fitScale = computeFitScale();
    const scale = mode === "fit" || fitScale >= MIN_WHOLE_SCALE ? fitScale : READABLE_SCALE;
    // Centers on `position`, but not so far that space is left beyond the edge of the graph.
    const computeCenter = (position, extent, usableLength) => {
      const half = Math.min(extent, usableLength / scale) / 2;
      return clampValue(position, half, extent - half);
    };
    const x = computeCenter(anchor.x, size.width, getUsableWidth());
    updateState({ mode, scale, x, y: computeCenter(anchor.y, size.height, getUsableHeight()) });
  }
  function panView(x, y) {
    updateState({ mode: "manual", x: state.x - x / state.scale, y: state.y - y / state.scale });
  }
  /** Keeps `point`, which is in client coordinates and defaults to the center, in place. */
  function zoomView(factor, point) {
    const bounds = frame.getBoundingClientRect();
    const x = point ? point.x - bounds.x - bounds.width / 2 : 0;
    const y = point ? point.y - bounds.y - bounds.height / 2 : 0;
    const scale = clampValue(state.scale * factor, Math.min(0.2, computeFitScale()), MAX_SCALE);
    const change = scale / state.scale;
    state.scale = scale;
    panView(x * (1 - change), y * (1 - change));
  }
  /** Pans by the shortest distance that makes `element` wholly visible. */
  function revealElement(element) {
    const [outer, inner] = [frame.getBoundingClientRect(), element.getBoundingClientRect()];
    const computeShift = (start, end, margin) =>
      inner[start] < outer[start]
        ? outer[start] + margin - inner[start]
        : inner[end] > outer[end]
          ? outer[end] - margin - inner[end]
          : 0;
    const shift = [computeShift("left", "right", 16), computeShift("top", "bottom", 48)];
    if (shift.some(Boolean)) panView(...shift);
  }

  refitView();
  new ResizeObserver(() => refitView()).observe(frame);
  return { panView, zoomView, revealElement, fitView: () => refitView("fit") };
}

/** One pointer pans, and two pointers pan and zoom. */
function createPointerHandlers(frame, viewport) {
  const pointers = new Map();
  let dragDistance = 0;
  const getPoint = (event) => ({ x: event.clientX, y: event.clientY });
  const releasePointer = (event) => pointers.delete(event.pointerId);
  function measurePointers() {
    const [first, second = first] = pointers.values();
    const distance = Math.hypot(first.x - second.x, first.y - second.y);
    return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, distance };
  }
  return {
    onpointerdown(event) {
      if (event.isPrimary) pointers.clear();
      pointers.set(event.pointerId, getPoint(event));
      dragDistance = 0;
    },
    onpointerup: releasePointer,
    onpointercancel: releasePointer,
    onpointermove(event) {
      if (!pointers.has(event.pointerId) || !event.buttons) return;
      const before = measurePointers();
      pointers.set(event.pointerId, getPoint(event));
      const after = measurePointers();
      dragDistance += Math.hypot(after.x - before.x, after.y - before.y);
      // Capturing the pointer suppresses the click on the box where the drag started.
      if (dragDistance > 4) frame.setPointerCapture(event.pointerId);
      viewport.panView(after.x - before.x, after.y - before.y);
      if (before.distance > 0) viewport.zoomView(after.distance / before.distance, after);
    },
    ondragstart: (event) => event.preventDefault(),
  };
}

/** Adds the event handlers that control `viewport`. With `wheelZooms`, the wheel needs no Ctrl. */
function enablePanAndZoom(frame, viewport, wheelZooms) {
  const handlers = {
    ...createPointerHandlers(frame, viewport),
    onwheel(event) {
      if (!wheelZooms && !event.ctrlKey) return;
      event.preventDefault();
      viewport.zoomView(Math.exp(-event.deltaY / 400), { x: event.clientX, y: event.clientY });
    },
    onkeydown(event) {
      const [step, factor] = [PAN_STEPS[event.key], ZOOM_FACTORS[event.key]];
      if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
      event.preventDefault();
      if (step) viewport.panView(...step);
      else viewport.zoomView(factor);
    },
    onfocusin({ target }) {
      // A box that the pointer focuses must not move before the click ends.
      if (target === frame || !target.matches(":focus-visible")) return;
      viewport.revealElement(target);
      frame.scrollIntoView({ block: "nearest" });
    },
  };
  populateElement(frame, handlers, []);
}
