// The constraint graph. A constraint on two variables is an edge, and one on more is a small square with spokes.

const MAX_NAMED = 30; // with more variables, only those in play have their names

class GraphView {
  constructor(element) {
    [this.canvas, this.caption] = element.children;
    let hubs = data.variables.length;
    this.hubOf = data.links.map(({ hub }) => (hub ? hubs++ : null));
  }

  show(frame) {
    const { canvas, caption } = this;
    const { lit, broken, failing, blamed, current } = frame.focus;
    const [width, height] = clear(canvas);
    if (!data.places) return (caption.textContent = "The constraint graph is too large to draw.");
    const names = [...broken, ...lit].map((link) => data.links[link]?.name).filter(Boolean);
    caption.textContent = [...new Set(names)].join(";  ");
    const named = data.variables.length <= MAX_NAMED;
    const longest = Math.min(12, Math.max(...data.variables.map(({ name }) => name.length)));
    const room = Math.sqrt((width * height) / data.places.length);
    const font = Math.max(0.6 * remSize(), Math.min(1.05 * remSize(), room / (1.6 + 0.42 * longest)));
    const [wide, tall] = named ? [(0.9 + 0.56 * longest) * font, 2.3 * font] : [room * 0.42, room * 0.42];
    const spanY = height - 1.4 * remSize() - tall - 6;
    const spanX = Math.min(width - wide - 6, 3 * spanY);
    const at = (node) => [(width - spanX) / 2 + data.places[node][0] * spanX, tall / 2 + 3 + data.places[node][1] * spanY];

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
      const flags = { assigned: frame.assigned.has(variable), current: variable === current, touched: touched.has(variable), blamed: blamed.has(variable), failing: failing.has(variable) };
      const group = draw(canvas, "g", { class: ["variable", ...Object.keys(flags).filter((flag) => flags[flag])].join(" "), transform: `translate(${at(variable)})`, "font-size": font });
      draw(group, "title", {}, `${name}: ${valuesText(variable, left) || "no value"}`);
      draw(group, "rect", { x: -wide / 2, y: -tall / 2, width: wide, height: tall, rx: tall / (named ? 4 : 2) });
      if (named) this.label(group, variable, left, font, wide);
    });
  }

  /** The name, and below it the values that are left: as dots if they are colours. */
  label(group, variable, left, font, wide) {
    const { name } = data.variables[variable];
    draw(group, "text", { y: -0.5 * font }, name.length > 12 ? `${name.slice(0, 11)}…` : name);
    const pitch = Math.min(0.8 * font, wide / (left.length + 0.5));
    if (left.length && left.every((value) => colourOf(variable, value))) {
      left.forEach((value, i) => draw(group, "circle", { cx: (i - (left.length - 1) / 2) * pitch, cy: 0.58 * font, r: 0.42 * pitch, fill: colourOf(variable, value) }));
      return;
    }
    const text = valuesText(variable, left).replaceAll(" ", "") || "∅";
    draw(group, "text", { class: "left", y: 0.58 * font }, text.length * 0.45 * font <= wide ? text : `#${left.length}`);
  }
}
