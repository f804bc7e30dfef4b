const NEAR = 40; // pixels, within which a pointer picks a point
const tip = document.getElementById("tip");

class Chart {
  constructor(element) {
    Object.assign(this, JSON.parse(element.nextElementSibling.textContent));
    const tools = element.previousElementSibling;
    this.element = element;
    this.zoom = tools.querySelector("input");
    this.drawing = Promise.resolve();

    this.zoom?.addEventListener("change", () => this.update());
    for (const button of tools.querySelectorAll("button")) {
      button.addEventListener("click", () => this.save(button.value));
    }
    for (const kind of ["pointermove", "pointerdown"]) {
      element.addEventListener(kind, event => show(this.nearest(event)));
    }
    element.addEventListener("pointerleave", event => event.pointerType == "mouse" && show(null));
    element.addEventListener("keydown", event => this.step(event));
    element.addEventListener("blur", () => show(null));
  }

  // Draw it again if the room for it or the zoom has changed, one drawing after another.
  update() {
    this.drawing = this.drawing.then(async () => {
      const state = [this.element.clientWidth, this.zoom?.checked];
      if (String(state) == this.state) return;
      this.state = String(state);
      await this.draw(...state);
    });
  }

  async draw(room, zoomed) {
    const {font, leastPanel, widestPanel, margin} = SIZES;
    const spec = structuredClone(this.spec), hidden = new Set(zoomed ? this.outside : []);
    spec.datasets.rows = spec.datasets.rows.filter((_, at) => !hidden.has(at));
    spec.columns = Math.max(Math.min(spec.columns, Math.floor(room / font / leastPanel)), 1);
    spec.config.legend.columns = Math.max(Math.floor(room / font / this.legendEntry), 1);
    spec.facet.header.labelLimit = room / spec.columns - 2 * font;
    const width = Math.min(room / spec.columns - margin * font, widestPanel * font);
    // Only drawing it shows how much room the labels take.
    const excess = await this.embed(spec, width) - room;
    if (excess > 0) await this.embed(spec, spec.spec.width - excess / spec.columns - 1);
    this.marks = [...this.element.querySelectorAll(".role-mark path")].filter(mark => mark.__data__.tooltip);
    this.centres = null;
  }

  // With panels of this width. It gives the width of the whole picture.
  async embed(spec, width) {
    if (this.aspect) spec.spec.height = Math.min(this.aspect * width, 0.6 * innerHeight);
    spec.spec.width = this.aspect == 1 ? spec.spec.height : width;
    this.view?.finalize();
    const options = {renderer: "svg", actions: false, tooltip() {}, logLevel: 1};
    this.view = (await vegaEmbed(this.element, spec, options)).view;
    return this.element.querySelector("svg").width.baseVal.value;
  }

  nearest(event) {
    if (event.target.closest(".mark-rect") && event.target.__data__.tooltip) return event.target;
    const frame = this.element.getBoundingClientRect();
    this.centres ??= this.marks?.map(mark => {
      const box = mark.getBoundingClientRect();
      return [box.x + box.width / 2 - frame.x, box.y + box.height / 2 - frame.y];
    });
    let best = null, least = NEAR;
    this.centres?.forEach(([x, y], at) => {
      const distance = Math.hypot(event.clientX - frame.x - x, event.clientY - frame.y - y);
      if (distance < least) [best, least] = [this.marks[at], distance];
    });
    return best;
  }

  step(event) {
    if (event.key == "Escape") show(null);
    const move = {ArrowRight: 1, ArrowLeft: -1}[event.key];
    if (!move) return;
    event.preventDefault();
    const at = this.marks.findIndex(mark => mark.classList.contains("chosen"));
    const mark = this.marks.at((at < 0 && move < 0 ? -1 : at + move) % this.marks.length);
    mark.scrollIntoView({block: "nearest"});
    show(mark);
  }

  async save(kind) {
    await this.drawing;
    const href = kind == "csv" ? URL.createObjectURL(this.csv()) : await this.view.toImageURL(kind, kind == "png" ? 3 : 1);
    Object.assign(document.createElement("a"), {href, download: `${this.element.dataset.name}.${kind}`}).click();
  }

  csv() {
    const rows = this.spec.datasets.rows.filter(row => (row.layer ?? this.tableLayer) == this.tableLayer);
    const columns = this.table.filter(([field]) => rows.some(row => field in row));
    // An apostrophe keeps a spreadsheet from running text as a formula.
    const cell = x => typeof x == "string" ? `"${x.replace(/^[-=+@\t\r]/, "'$&").replaceAll('"', '""')}"` : x;
    const lines = [columns.map(([, name]) => cell(name)), ...rows.map(row => columns.map(([field]) => cell(row[field])))];
    return new Blob(["\ufeff", lines.join("\n"), "\n"], {type: "text/csv"});
  }
}

// Give a mark's values beside it, or with no mark, hide them.
function show(mark) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  tip.hidden = !mark;
  if (!mark) return;
  mark.classList.add("chosen");
  const known = Object.entries(mark.__data__.tooltip).filter(([, x]) => !/^(NaN|null|undefined)$/.test(x));
  tip.textContent = known.map(([name, value]) => `${name}: ${value}`).join("\n");
  tip.style.left = 0;
  const box = mark.getBoundingClientRect(), {offsetWidth: width, offsetHeight: height} = tip;
  const left = Math.min(box.x - width / 2, document.documentElement.clientWidth - width - 4);
  const top = box.top - height > 60 ? box.top - height - 12 : box.bottom + 12;
  Object.assign(tip.style, {left: `${scrollX + Math.max(left, 4)}px`, top: `${scrollY + top}px`});
}

const charts = [...document.querySelectorAll(".chart")].map(element => new Chart(element));
const update = () => charts.forEach(chart => chart.update());
update();
addEventListener("resize", update);
// A browser restores a ticked box on its way back to a page, and fires no event for that.
addEventListener("pageshow", () => setTimeout(update));

const contents = document.querySelector("nav details"), wide = matchMedia("(min-width: 75rem)");
const fold = () => contents.open = wide.matches;
fold();
wide.addEventListener("change", fold);
contents.querySelector("ol").addEventListener("click", fold);
