// Presents the notebook itself, a few cells at a time, so that cells can be run and labs stay live.

const TURNS = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, " ": 1, PageUp: -1, ArrowLeft: -1, ArrowUp: -1 };
const SNUG = 0.85; // text shrinks this far to keep cells together; any further, and they are parted
const SMALLEST = 0.5;
const WIDE_THINGS = ".cm-scroller, .jp-RenderedHTMLCommon, .jp-OutputArea-output:not(:has(.rl-lab))";

const typeOf = (cell) => cell.model.getMetadata("slideshow")?.slide_type;
const isLab = (cell) => cell.model.getMetadata("tags")?.includes("lab");
const isShown = (cell) => !["skip", "notes"].includes(typeOf(cell)) && cell.model.sharedModel.getSource().trim();
const startsSlide = (cell) => ["slide", "subslide"].includes(typeOf(cell));

class Deck {
  constructor(panel) {
    this.panel = panel;
    this.notebook = panel.content;
    this.config = this.notebook.notebookConfig;
    this.notebook.notebookConfig = { ...this.config, windowingMode: "none" }; // to measure any cell
    this.page = [];
    this.isSecondHalf = false;
    this.remote = panel.node.appendChild(document.createElement("nav"));
    this.remote.className = "rl-remote";
    const buttons = { "Previous slide": ["‹", -1], "Next slide": ["›", 1], "Leave the slides": ["×", 0] };
    for (const [title, [textContent, by]] of Object.entries(buttons)) {
      const onclick = () => (by ? this.turn(by) : this.stop());
      this.remote.append(Object.assign(document.createElement("button"), { title, textContent, onclick }));
    }
    this.resized = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    document.addEventListener("keydown", this, true);
    this.notebook.activeCellChanged.connect(this.follow, this);
    panel.disposed.connect(this.stop, this);
    panel.addClass("rl-deck");
    document.body.dataset.jpDeckMode = "presenting";
    const active = this.notebook.activeCellIndex;
    this.showPageOf(this.cells.find((cell) => this.notebook.widgets.indexOf(cell) >= active) ?? this.cells.at(-1));
  }

  get cells() {
    return this.notebook.widgets.filter(isShown);
  }

  stop() {
    document.removeEventListener("keydown", this, true);
    delete document.body.dataset.jpDeckMode;
    this.notebook.activeCellChanged.disconnect(this.follow, this);
    this.resized.disconnect();
    this.remote.remove();
    this.stopped = true;
    if (this.panel.isDisposed) return;
    this.display([]);
    this.panel.removeClass("rl-deck");
    this.notebook.notebookConfig = this.config;
    this.notebook.scrollToItem(this.notebook.activeCellIndex);
  }

  handleEvent(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isAnywhere = ["PageDown", "PageUp", "Escape"].includes(key);
    const isTyping = target.isContentEditable || target.matches("textarea, input:not([type=checkbox])");
    if (target.role === "slider") target.dataset.lmSuppressShortcuts = true; // its arrows are its own
    if (!isAnywhere && (isTyping || target.role === "slider")) return;
    if (key === " " && target.matches("button, summary, input")) return;
    // A clicker's other buttons send letters, which JupyterLab would take for commands.
    if (!isAnywhere && !(key in TURNS) && key.length > 1) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "Escape") this.stop();
    else if (key in TURNS) this.turn(TURNS[key]);
  }

  // An exercise that needs a page to itself shows its code first, and then its figure.
  get hasHalves() {
    return this.page.length === 1 && this.page[0].node.matches(":has(.mathjax_ignore):has(.jp-RenderedImage)");
  }

  turn(by) {
    const isMidway = this.hasHalves && this.isSecondHalf !== by > 0;
    this.isSecondHalf = isMidway ? by > 0 : by < 0;
    if (isMidway) return this.fit();
    const cells = this.cells;
    const next = cells[cells.indexOf(by > 0 ? this.page.at(-1) : this.page[0]) + by];
    if (!next) this.isSecondHalf = by > 0;
    else if (by > 0) this.show(this.pageFrom(next));
    else this.showPageOf(next, true);
  }

  // Shift+Enter moves on to the next cell, which may be on the next slide.
  follow(_, cell) {
    if (!cell || !isShown(cell) || this.page.includes(cell)) return;
    this.isSecondHalf = false;
    this.showPageOf(cell);
  }

  showPageOf(cell, endsThere = false) {
    if (!cell) return this.stop();
    const cells = this.cells;
    let first = cells.indexOf(cell);
    while (first > 0 && !startsSlide(cells[first])) first -= 1;
    let page = this.pageFrom(cells[first]);
    while (!page.includes(cell)) page = this.pageFrom(cells[cells.indexOf(page.at(-1)) + 1]);
    this.show(endsThere ? page.slice(0, page.indexOf(cell) + 1) : page);
  }

  // As many of a slide's cells as fit the screen. The rest make a further page.
  pageFrom(first) {
    const page = [first];
    for (const cell of this.cells.slice(this.cells.indexOf(first) + 1)) {
      if (startsSlide(cell)) break;
      this.display([...page, cell]);
      if (!isLab(first) && !this.fitsAt(SNUG, false)) break;
      page.push(cell);
    }
    return page;
  }

  show(page) {
    this.display((this.page = page));
    this.notebook.mode = "command";
    this.notebook.activeCellIndex = this.notebook.widgets.indexOf(page[0]);
    this.notebook.deselectAll();
    page[0].node.focus({ preventScroll: true });
    this.remote.style.setProperty("--rl-done", (this.cells.indexOf(page.at(-1)) + 1) / this.cells.length);
    this.resized.disconnect();
    const parts = page.flatMap((cell) => [...cell.node.children]);
    for (const node of [this.panel.node, ...parts]) this.resized.observe(node);
    this.fit();
  }

  display(page) {
    delete this.panel.node.dataset.rlHalf;
    for (const cell of this.notebook.widgets) cell.toggleClass("rl-on-slide", page.includes(cell));
    const hasAside = page.length > 1 && isLab(page[0]);
    this.panel.toggleClass("rl-beside", Boolean(hasAside));
  }

  fit() {
    if (this.stopped) return;
    this.panel.node.dataset.rlHalf = this.hasHalves && (this.isSecondHalf ? "figure" : "code");
    let scale = 1;
    while (!this.fitsAt(scale) && scale > SMALLEST) scale -= 0.03;
  }

  fitsAt(scale, inWidthToo = true) {
    const screen = Math.min(innerWidth / 1280, innerHeight / 720);
    this.panel.node.style.setProperty("--rl-scale", scale * screen);
    const shown = [...this.panel.node.querySelectorAll(".rl-on-slide")];
    const stage = shown[0]?.closest(".jp-WindowedPanel-outer");
    const wide = inWidthToo ? shown.flatMap((node) => [...node.querySelectorAll(WIDE_THINGS)]) : [];
    return !stage || (stage.scrollHeight <= stage.clientHeight && wide.every((x) => x.scrollWidth <= x.clientWidth + 2));
  }
}

export default function activate({ commands, shell }) {
  let deck;
  const stop = () => deck && !deck.stopped && deck.stop();
  commands.addCommand("deck:stop", { label: "Leave the slides", execute: stop });
  commands.addCommand("deck:start", {
    label: "Slides",
    caption: "Present this notebook. PageDown and PageUp turn slides, and Escape leaves.",
    async execute() {
      stop();
      const panel = shell.currentWidget;
      if (!panel?.content?.notebookConfig) return;
      await commands.execute("notebook:expand-all-headings");
      deck = new Deck(panel);
    },
  });
  shell.currentChanged?.connect(stop);
}
