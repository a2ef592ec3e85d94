// The variables with the values that they have left. A two-dimensional array is a grid, and the others are a list.

const MAX_CHIPS = 16; // a larger domain is written as ranges, above a strip
const FONT_SIZES = [0.35, 0.6, 2.2]; // in rem: the least to fit the width, the least to fit the height, and the most
const MAX_TIP_LINES = 10;

class DomainsView extends Pointable {
  constructor(element) {
    super();
    this.bounds = draw(element, "div", { class: "sheet" });
    this.cells = [];
    for (const grid of data.grids) this.addGrid(grid);
    this.list = draw(this.bounds, "div", { class: "list" });
    data.variables.forEach(({ name, values, squares }, variable) => {
      if (this.cells[variable]) return;
      const row = draw(this.list, "div");
      draw(row, "b", { class: "name" }, name);
      this.addVariable(row, variable, values, squares);
    });
    this.listen(element, this.cells.map(({ box }) => box), data.grids[0]?.columns ?? 1);
  }

  addGrid({ name, start, rows, columns, headings, values, boxes }) {
    const grid = draw(this.bounds, "div", { class: "grid" });
    grid.style.setProperty("--columns", columns);
    grid.style.setProperty("--across", values.some((text) => text.length > 2) ? 1 : Math.ceil(Math.sqrt(values.length)));
    draw(grid, "b", { class: "name" }, name);
    for (const heading of headings[1]) draw(grid, "i", {}, heading);
    boxes.forEach((box, i) => {
      const [row, column] = [Math.floor(i / columns), i % columns];
      if (!column) draw(grid, "i", {}, headings[0][row]);
      const cell = draw(grid, "div");
      const walls = { top: !row || boxes[i - columns] !== box, left: !column || boxes[i - 1] !== box, bottom: row === rows - 1, right: column === columns - 1 };
      cell.dataset.walls = Object.keys(walls).filter((side) => walls[side]).join(" ");
      this.addVariable(cell, start + i, values);
      this.cells[start + i].big = draw(cell, "b", { class: values.some((text) => text.length > 2) ? "big long" : "big" });
    });
  }

  /** `slots` are the values that get a place. In a grid, each cell has the same ones. */
  addVariable(box, variable, slots, texts = slots) {
    const { name, values } = data.variables[variable];
    box.dataset.variable = name;
    const cell = (this.cells[variable] = { box });
    if (slots.length > MAX_CHIPS) {
      const wide = draw(box, "span", { class: "wide-domain" });
      return Object.assign(cell, { ranges: draw(wide, "span", { class: "ranges" }), strip: draw(wide, "span", { class: "strip" }) });
    }
    const chips = draw(box, "span", { class: "chips" });
    cell.chips = [];
    for (const [place, slot] of slots.entries()) {
      const [chip, value] = [draw(chips, "span", { "data-state": "absent" }, texts[place]), values.indexOf(slot)];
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
    const shapes = (list.children.length ? [1, 2, 3, 4, 6] : [1]).map((columns) => {
      list.style.columnCount = columns;
      return { columns, across: sheet.offsetWidth / 19.4, down: sheet.offsetHeight / 19.4 }; // in em, with some to spare
    });
    const [narrowest, lowest, most] = FONT_SIZES.map((limit) => limit * remSize());
    const widest = ({ across }) => Math.max(narrowest, element.clientWidth / across);
    const smallest = (shape) => Math.min(lowest, widest(shape));
    const readable = shapes.findLast((shape) => smallest(shape) === smallest(shapes[0]));
    const needs = smallest(readable) * readable.down;
    demand(element, needs);
    const font = (shape) => Math.min(widest(shape), Math.max(needs, element.clientHeight) / shape.down);
    const best = shapes.reduce((best, each) => (font(each) > font(best) * 1.1 ? each : best));
    list.style.columnCount = best.columns;
    // Borders do not shrink with the text, so the first guess can be a little too large.
    for (let guess = Math.min(font(best), most); ; guess *= 0.98) {
      sheet.style.fontSize = `${guess}px`;
      if (guess <= narrowest || (sheet.offsetWidth <= element.clientWidth && sheet.offsetHeight <= Math.max(needs, element.clientHeight))) break;
    }
  }

  stateOf(variable, value) {
    const { assigned, lost, run } = this.frame;
    const fact = lost.get(variable)?.get(value);
    if (fact) return fact.fresh ? "fresh" : fact.state;
    return assigned.get(variable)?.value === value && !this.frame.isForced(variable) ? "chosen" : run.algorithm === "min-conflicts" ? "other" : "left";
  }

  show(frame) {
    const { step, focus } = (this.frame = frame);
    const scores = new Map(step.scores);
    this.cells.forEach(({ box, chips, big, ranges, strip }, variable) => {
      const { values } = data.variables[variable];
      const [chosen, left] = [frame.assigned.get(variable), frame.left(variable)];
      const only = chosen?.value ?? left[0];
      const isFailing = focus.failing.has(variable);
      const flags = {
        assigned: chosen && left.length > 0 && !frame.isForced(variable),
        forced: frame.isForced(variable),
        given: values.length === 1 || (chosen && !chosen.step.parent && frame.run.algorithm !== "min-conflicts" && !frame.isForced(variable)),
        current: variable === focus.current,
        blamed: focus.blamed.has(variable),
        failing: isFailing,
        solved: step.kind === "solution" && frame.whole,
      };
      box.className = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
      // A forced value keeps its small place for as long as the values that it has just lost are shown.
      const isSettled = flags.assigned || (flags.forced && left.length === 1 && !frame.fresh.some((removal) => removal.variable === variable));
      box.classList.toggle("settled", isSettled);
      if (big) big.textContent = isSettled ? values[only] : "";
      chips?.forEach((chip, value) => {
        chip.dataset.state = this.stateOf(variable, value);
        chip.classList.toggle("only", flags.forced && value === only);
        chip.dataset.score = flags.current ? (scores.get(value) ?? "") : "";
      });
      if (!ranges) return;
      ranges.classList.toggle("only", flags.forced && left.length === 1);
      ranges.textContent = valuesText(variable, left) || "none";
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
    const { name, values, squares } = data.variables[variable];
    const { assigned, lost, clashes, run, stoppedEarly } = this.frame;
    const [chosen, left] = [assigned.get(variable), this.frame.left(variable)];
    const lines = [left.length ? `${name} can still be ${valuesText(variable, left)}${stoppedEarly ? ", as far as inference got" : ""}.` : `${name} has no value left.`];
    if (this.frame.isForced(variable)) {
      lines[0] = `${name} is forced to be ${valuesText(variable, [chosen?.value ?? left[0]])}.`;
    } else if (chosen && left.length) {
      const how = run.algorithm === "min-conflicts" ? "" : chosen.step.parent ? `, since step ${chosen.step.number}` : ", from the start";
      lines[0] = `${name} ${squares ? "is on" : "="} ${(squares ?? values)[chosen.value]}${how}.`;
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
