// The constraint graph. A constraint on two variables is an edge, and one on more is a small square with spokes.

const MAX_NAMED = 30; // with more variables, each is a dot
const LEAST_FONT = 0.7; // in rem
const MIN_LETTERS = 4; // a box has room for a short domain, even if the name is one letter

/** Push apart the boxes that overlap, within the picture. */
function separate(points, [wide, tall], [width, height]) {
  for (let round = 0; round < 60; round++) {
    for (const a of points) {
      for (const b of points) {
        const gaps = [wide, tall].map((side, axis) => side * (a.isHub || b.isHub ? 0.75 : 1.12) - Math.abs(a[axis] - b[axis]));
        if (a === b || Math.min(...gaps) <= 0) continue;
        const axis = gaps[0] < gaps[1] ? 0 : 1;
        const push = ((a[axis] < b[axis] ? -1 : 1) * gaps[axis]) / 4;
        a[axis] += push;
        b[axis] -= push;
      }
      a[0] = Math.max(wide / 2 + 2, Math.min(a[0], width - wide / 2 - 2));
      a[1] = Math.max(tall / 2 + 2, Math.min(a[1], height - tall / 2 - 2));
    }
  }
}

/** How many boxes fit along a length. */
const countAlong = (length, side) => Math.max(1, Math.floor(length / (1.15 * side)));

/** If boxes still overlap, move each to the nearest free cell of a grid. */
function settle(points, [wide, tall], [width, height]) {
  const reach = (a, b) => (a.isHub && b.isHub ? 0.3 : a.isHub || b.isHub ? 0.65 : 1);
  const overlap = (a, b) => a !== b && Math.abs(a[0] - b[0]) < wide * reach(a, b) && Math.abs(a[1] - b[1]) < tall * reach(a, b);
  if (!points.some((a) => points.some((b) => overlap(a, b)))) return;
  const across = countAlong(width, wide);
  const down = Math.max(countAlong(height, tall), Math.ceil(points.length / across));
  const cells = Array.from({ length: across * down }, (_, i) => [(((i % across) + 0.5) * width) / across, ((Math.floor(i / across) + 0.5) * height) / down]);
  for (const point of points) {
    const distances = cells.map(([x, y]) => Math.hypot(x - point[0], y - point[1]));
    Object.assign(point, ...cells.splice(distances.indexOf(Math.min(...distances)), 1));
  }
}

class GraphView {
  constructor(element) {
    [this.canvas, this.caption] = element.children;
    let hubs = data.variables.length;
    this.hubOf = data.links.map(({ hub }) => (hub ? hubs++ : null));
    // If all the variables are in one grid, their subscripts are enough.
    const [grid] = data.grids;
    const inOne = grid && grid.rows * grid.columns === data.variables.length;
    const short = data.variables.map(({ name }) => (inOne ? name.slice(grid.name.length) : name));
    this.names = short.map((name) => shorten(name, 12));
  }

  show(frame) {
    const { canvas, caption } = this;
    const { lit, broken, failing, blamed, current } = frame.focus;
    if (!data.places) return (caption.textContent = "The constraint graph is too large to draw.");
    const names = [...broken, ...lit].map((link) => data.links[link]?.name).filter(Boolean);
    caption.textContent = [...new Set(names)].join(";  ");
    const named = data.variables.length <= MAX_NAMED;
    const longest = Math.max(MIN_LETTERS, ...this.names.map(({ length }) => length));
    const boxAt = (font) => (named ? [(0.9 + 0.56 * longest) * font, 2.3 * font] : [font, font]);
    const [least, footer] = [LEAST_FONT * remSize(), 1.4 * remSize()];
    const heightAt = (font) => {
      const [wide, tall] = boxAt(font);
      return Math.ceil(data.places.length / countAlong(canvas.parentElement.clientWidth, wide)) * 1.15 * tall + footer;
    };
    const [width, height] = clear(canvas, heightAt(least));
    const room = Math.sqrt((width * height) / data.places.length);
    let font = Math.max(least, named ? Math.min(1.05 * remSize(), room / (1.6 + 0.42 * longest)) : 0.42 * room);
    while (font > least && heightAt(font) > height) font = Math.max(least, 0.95 * font);
    const [wide, tall] = boxAt(font);
    const spanY = height - footer - tall - 6;
    const spanX = Math.min(width - wide - 6, 3 * spanY);
    const points = data.places.map(([x, y], node) => Object.assign([(width - spanX) / 2 + x * spanX, tall / 2 + 3 + y * spanY], { isHub: node >= data.variables.length }));
    if (named && points.length <= 2 * MAX_NAMED) separate(points, [wide, tall], [width, spanY + tall + 6]);
    settle(points, [wide, tall], [width, spanY + tall + 6]);
    const at = (node) => points[node];

    const status = (link) => (broken.has(link) ? "broken" : lit.has(link) ? "lit" : "quiet");
    const touched = new Set();
    const order = [...data.links.keys()].sort((a, b) => (status(a) !== "quiet") - (status(b) !== "quiet"));
    for (const link of order) {
      const { name, variables } = data.links[link];
      const group = draw(canvas, "g", { class: `link ${status(link)}${named ? "" : " faint"}`, "data-link": name });
      const centre = this.hubOf[link] ?? variables[0];
      if (status(link) !== "quiet") for (const variable of variables) touched.add(variable);
      draw(group, "title", {}, name);
      draw(group, "path", { d: variables.map((variable) => `M${at(centre)}L${at(variable)}`).join("") });
      if (this.hubOf[link] === null) continue;
      const [[x, y], side] = [at(centre), Math.min(0.8 * remSize(), wide * 0.8)];
      draw(group, "rect", { x: x - side / 2, y: y - side / 2, width: side, height: side });
    }
    data.variables.forEach(({ name }, variable) => {
      const left = frame.left(variable);
      const flags = { assigned: frame.assigned.has(variable) && !frame.isForced(variable), forced: frame.isForced(variable), current: variable === current, touched: touched.has(variable), blamed: blamed.has(variable), failing: failing.has(variable) };
      const group = draw(canvas, "g", { class: ["variable", ...Object.keys(flags).filter((flag) => flags[flag])].join(" "), transform: `translate(${at(variable)})`, "font-size": font });
      draw(group, "title", {}, `${name}: ${valuesText(variable, left) || "no value"}`);
      draw(group, "rect", { x: -wide / 2, y: -tall / 2, width: wide, height: tall, rx: tall / (named ? 4 : 2) });
      if (named) this.label(group, variable, left, font, wide);
    });
  }

  /** The name, and below it the values that are left: as dots if they are colours. */
  label(group, variable, left, font, wide) {
    draw(group, "text", { y: -0.5 * font }, this.names[variable]);
    const pitch = Math.min(0.8 * font, wide / (left.length + 0.5));
    if (left.length && left.every((value) => colourOf(variable, value))) {
      left.forEach((value, i) => draw(group, "circle", { cx: (i - (left.length - 1) / 2) * pitch, cy: 0.58 * font, r: 0.42 * pitch, fill: colourOf(variable, value) }));
      return;
    }
    const text = valuesText(variable, left).replaceAll(" ", "") || "∅";
    draw(group, "text", { class: "left", y: 0.58 * font }, text.length * 0.45 * font <= wide ? text : "…");
  }
}
