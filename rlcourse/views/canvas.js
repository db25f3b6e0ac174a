// Keeps a lab drawn, by drawing.js, and tells the kernel about clicks, keys and being looked at.

const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GONE = "This lab's kernel has gone. Run the cells above it again, then this one.";

async function render({ model: view, el }) {
  const manager = view.widget_manager;
  const [model, kernel] = [await manager.get_model(view.get("source")), manager.kernel];
  const add = (tag, className, role) =>
    el.appendChild(Object.assign(document.createElement(tag), { className, role }));
  const canvas = Object.assign(add("canvas", "", "img"), { tabIndex: 0 });
  const texts = {};
  for (const name of ["status", "error", "detail", "printed"]) {
    texts[name] = add("div", `rl-text rl-${name}`, name === "error" ? "alert" : null);
  }
  let [maps, cursor, onScreen, drawing, stale] = [[], [0, 0], false, false, false];
  let [drawn, reported, gone] = [0, 0, false];

  // However fast frames come, only the newest is drawn.
  async function redraw() {
    stale = true;
    if (drawing) return;
    drawing = true;
    try {
      while (stale) {
        await new Promise(requestAnimationFrame);
        stale = false;
        const frame = JSON.parse(model.get("frame"));
        if (!frame.columns) continue;
        if (gone) frame.texts.error = GONE;
        for (const panel of frame.columns.flat().filter((each) => each.pixels)) {
          const bytes = Uint8Array.from(atob(panel.pixels), (letter) => letter.charCodeAt(0));
          panel.image = await createImageBitmap(new Blob([bytes]));
        }
        if (canvas.clientWidth > 200) maps = drawFrame(canvas, frame, cursor);
        for (const panel of frame.columns.flat()) panel.image?.close();
        for (const [name, words] of Object.entries(frame.texts)) {
          if (texts[name].textContent !== words) texts[name].textContent = words;
        }
        canvas.maps = maps;
        canvas.ariaLabel = frame.columns.flat().map((panel) => panel.title).join("; ");
        canvas.dispatchEvent(new Event("drawn"));
        drawn = frame.number;
        if (drawn >= reported + 5) heartbeat(); // reporting each one would cost frames
      }
    } finally {
      drawing = false;
    }
  }

  const send = (message) => gone || model.send(message);

  // The kernel trains only while these keep coming, and stays a few frames at most ahead of them.
  function heartbeat() {
    const isAway = kernel && (manager.kernel !== kernel || kernel.connectionStatus !== "connected");
    if (gone !== Boolean(isAway || !model.comm_live)) {
      el.closest(".rl-lab")?.classList.toggle("rl-gone", (gone = !gone));
      redraw();
    }
    if (onScreen && !document.hidden && model.get("playing")) send({ kind: "seen", frame: (reported = drawn) });
  }
  const onStatus = (_, status) => /restarting|dead/.test(status) && (model.comm_live = false);
  kernel?.statusChanged.connect(onStatus);

  function cellUnder({ offsetX, offsetY }) {
    for (const { x, y, unit, panel } of maps) {
      const [column, row] = [Math.floor((offsetX - x) / unit), Math.floor((offsetY - y) / unit)];
      if (column >= 0 && column < panel.width && row >= 0 && row < panel.height) return [column, row];
    }
  }
  const pick = () => send({ kind: "click", cell: cursor[1] * maps[0].panel.width + cursor[0] });
  canvas.onmousemove = (event) => (canvas.style.cursor = cellUnder(event) ? "pointer" : "");
  canvas.onclick = (event) => {
    if (!cellUnder(event)) return;
    cursor = cellUnder(event);
    pick();
  };
  canvas.onfocus = canvas.onblur = redraw;

  // Listens on the window, to hear a key before the notebook takes it as a shortcut.
  function onKey(event) {
    const { key, target } = event;
    if (!el.closest(".rl-lab")?.contains(target) || target.role === "slider") return;
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (model.get("keys_used").includes(key)) send({ kind: "key", key });
    else if (key === "Enter" && target.tagName === "BUTTON") target.click();
    else if (target !== canvas) return;
    else if (key === " ") send({ kind: "toggle" });
    else if (key === "Enter" && maps.length) pick();
    else if (key in MOVES && maps.length) {
      const limits = [maps[0].panel.width, maps[0].panel.height];
      cursor = cursor.map((v, i) => Math.max(0, Math.min(limits[i] - 1, v + MOVES[key][i])));
      redraw();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const watchers = [
    new IntersectionObserver((entries) => (onScreen = entries.at(-1).isIntersecting)),
    new ResizeObserver(redraw),
  ];
  for (const watcher of watchers) watcher.observe(canvas);
  const theme = new MutationObserver(() => setTimeout(redraw, 100));
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  const timer = setInterval(heartbeat, 300);
  window.addEventListener("keydown", onKey, true);
  model.on("change:frame", redraw);
  model.on("change:playing", heartbeat);
  return () => {
    clearInterval(timer);
    kernel?.statusChanged.disconnect(onStatus);
    model.off("change:frame", redraw).off("change:playing", heartbeat);
    window.removeEventListener("keydown", onKey, true);
    for (const watcher of [...watchers, theme]) watcher.disconnect();
  };
}

export default { render };
