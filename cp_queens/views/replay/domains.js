// The variables with the values that they have left. A two-dimensional array is a grid, and the others are a list.

const MAX_CHIPS = 16; // a larger domain is written as ranges, above a strip
const FONT_SIZES = [0.75, 2.2]; // in rem; below the least, the picture scrolls
const MAX_TIP_LINES = 10;

class DomainsView extends Pointable {
  constructor(element) {
    super();
    this.bounds = draw(element, "div", { class: "sheet" });
    this.cells = [];
    for (const grid of data.grids) this.addGrid(grid);
    this.list = draw(this.bounds, "div", { class: "list" });
    data.variables.forEach(({ name, values }, variable) => {
      if (this.cells[variable]) return;
      const row = draw(this.list, "div");
      draw(row, "b", { class: "name" }, name);
      this.addVariable(row, variable, values);
    });
    this.listen(element, this.cells.map(({ box }) => box), data.grids[0]?.columns ?? 1);
  }

  addGrid({ name, start, rows, columns, values, boxes }) {
    const grid = draw(this.bounds, "div", { class: "grid" });
    grid.style.setProperty("--columns", columns);
    grid.style.setProperty("--across", values.some((text) => text.length > 2) ? 1 : Math.ceil(Math.sqrt(values.length)));
    draw(grid, "b", { class: "name" }, name);
    for (let column = 0; column < columns; column++) draw(grid, "i", {}, column);
    boxes.forEach((box, i) => {
      const [row, column] = [Math.floor(i / columns), i % columns];
      if (!column) draw(grid, "i", {}, row);
      const cell = draw(grid, "div");
      const walls = { top: !row || boxes[i - columns] !== box, left: !column || boxes[i - 1] !== box, bottom: row === rows - 1, right: column === columns - 1 };
      cell.dataset.walls = Object.keys(walls).filter((side) => walls[side]).join(" ");
      this.addVariable(cell, start + i, values);
      this.cells[start + i].big = draw(cell, "b", { class: values.some((text) => text.length > 2) ? "big long" : "big" });
    });
  }

  /** `slots` are the values that get a place. In a grid, each cell has the same ones. */
  addVariable(box, variable, slots) {
    const { name, values } = data.variables[variable];
    box.dataset.variable = name;
    const cell = (this.cells[variable] = { box });
    if (slots.length > MAX_CHIPS) {
      const wide = draw(box, "span", { class: "wide-domain" });
      return Object.assign(cell, { ranges: draw(wide, "span", { class: "ranges" }), strip: draw(wide, "span", { class: "strip" }) });
    }
    const chips = draw(box, "span", { class: "chips" });
    cell.chips = [];
    for (const text of slots) {
      const [chip, value] = [draw(chips, "span", { "data-state": "absent" }, text), values.indexOf(text)];
      if (value < 0) continue;
      cell.chips[value] = chip;
      if (colourOf(variable, value)) chip.style.setProperty("--tint", colourOf(variable, value));
    }
  }

  /** Choose the number of columns of the list that lets the text be largest. */
  fit() {
    const { element, bounds: sheet, list } = this;
    const size = `${element.clientWidth} ${element.clientHeight} ${remSize()}`;
    if (size === this.fitted && sheet.offsetHeight <= element.clientHeight) return; // ranges may need more lines
    this.fitted = size;
    sheet.style.fontSize = "20px";
    const fits = [1, 2, 3, 4, 6].map((columns) => {
      list.style.columnCount = columns;
      return [19.4 * Math.min(element.clientWidth / sheet.offsetWidth, element.clientHeight / sheet.offsetHeight), columns];
    });
    const [font, columns] = fits.reduce((best, each) => (each[0] > best[0] * 1.1 ? each : best));
    const [least, most] = FONT_SIZES.map((limit) => limit * remSize());
    list.style.columnCount = columns;
    sheet.style.fontSize = `${Math.max(least * 0.7, Math.min(font, most))}px`;
  }

  stateOf(variable, value) {
    const { assigned, lost, run } = this.frame;
    const fact = lost.get(variable)?.get(value);
    if (fact) return fact.fresh ? "fresh" : fact.state;
    return assigned.get(variable)?.value === value ? "chosen" : run.algorithm === "min-conflicts" ? "other" : "left";
  }

  show(frame) {
    const { step, focus } = (this.frame = frame);
    const scores = new Map(step.scores);
    this.cells.forEach(({ box, chips, big, ranges, strip }, variable) => {
      const { values } = data.variables[variable];
      const chosen = frame.assigned.get(variable);
      const isFailing = focus.failing.has(variable);
      const flags = {
        assigned: chosen && frame.left(variable).length > 0,
        given: values.length === 1 || (chosen && !chosen.step.parent && frame.run.algorithm === "backtracking"),
        current: variable === focus.current,
        blamed: focus.blamed.has(variable),
        failing: isFailing,
        solved: step.kind === "solution" && frame.whole,
      };
      box.className = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
      if (big) big.textContent = flags.assigned ? values[chosen.value] : "";
      chips?.forEach((chip, value) => {
        chip.dataset.state = this.stateOf(variable, value);
        chip.dataset.score = flags.current ? (scores.get(value) ?? "") : "";
      });
      if (!ranges) return;
      ranges.textContent = valuesText(variable, frame.left(variable)) || "none";
      strip.replaceChildren();
      values.forEach((_, value) => {
        const state = this.stateOf(variable, value);
        const part = strip.lastChild?.dataset.state === state ? strip.lastChild : draw(strip, "span", { "data-state": state });
        part.style.flexGrow = Number(part.style.flexGrow) + 1;
      });
    });
    this.fit();
    if (this.pointed !== null) this.point(this.pointed);
  }

  describe(variable) {
    const { name, values } = data.variables[variable];
    const { assigned, lost, clashes, run, stoppedEarly } = this.frame;
    const [chosen, left] = [assigned.get(variable), this.frame.left(variable)];
    const lines = [left.length ? `${name} can still be ${valuesText(variable, left)}${stoppedEarly ? ", as far as inference got" : ""}.` : `${name} has no value left.`];
    if (chosen && left.length) {
      const how = run.algorithm === "min-conflicts" ? "" : chosen.step.parent ? `, since step ${chosen.step.number}` : ", from the start";
      lines[0] = `${name} = ${values[chosen.value]}${how}.`;
    }
    const reasons = new Map();
    for (const [value, { state, step, reason }] of lost.get(variable) ?? []) {
      const why = state === "removed" ? `removed ${when(step)} ${reason.why}` : `left out by the choice at step ${step.number}`;
      reasons.set(why, [...(reasons.get(why) ?? []), value]);
    }
    const losses = [...reasons].map(([why, gone]) => `${valuesText(variable, gone.sort((a, b) => a - b))}: ${why}.`);
    if (losses.length > MAX_TIP_LINES) lines.push(`The last ${MAX_TIP_LINES} of ${losses.length} reasons:`);
    lines.push(...losses.slice(-MAX_TIP_LINES));
    lines.push(...clashes.filter(({ variables }) => variables.includes(variable)).slice(0, MAX_TIP_LINES).map(({ sentence }) => sentence));
    return lines.join("\n");
  }

  highlight(variable) {
    const culprits = [...(this.frame?.lost.get(variable)?.values() ?? [])].flatMap(({ reason }) => reason?.variables ?? []);
    this.cells.forEach(({ box }, other) => (box.dataset.pointed = other === variable ? "self" : culprits.includes(other) ? "culprit" : ""));
  }
}
