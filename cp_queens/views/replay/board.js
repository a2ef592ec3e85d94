// The board at one moment. Squares are numbered in reading order.

class BoardView extends Pointable {
  constructor(element) {
    super();
    const grid = (this.bounds = element.querySelector("svg > g"));
    [this.marks, this.pointer] = [draw(grid, "g"), draw(grid, "g")];
    const targets = data.board.names.map((name, square) => {
      const target = this.cover(grid, square, "square");
      target.dataset.square = name;
      return target;
    });
    this.listen(element, targets, data.board.columns);
    if (data.board.rowVariables) this.nameRows(grid);
  }

  /** Constraints and clauses speak of variables and values, so the board shows those too. */
  nameRows(grid) {
    const [{ columns, side, rowVariables }, box] = [data.board, grid.ownerSVGElement.viewBox.baseVal];
    const names = rowVariables.map((variable) => data.variables[variable].name.slice(0, 12));
    names.forEach((name, row) => draw(grid, "text", { class: "term", x: columns * side + 4, y: (row + 0.5) * side + 4, "text-anchor": "start" }, name));
    for (let column = 0; column < columns; column++) draw(grid, "text", { class: "term", x: (column + 0.5) * side, y: -5 }, column);
    const size = { y: -12, width: box.width + 6.5 * Math.max(...names.map(({ length }) => length)), height: box.height + 12 };
    grid.ownerSVGElement.setAttribute("viewBox", `0 ${size.y} ${size.width} ${size.height}`);
    for (const [name, value] of Object.entries(size)) grid.previousElementSibling.setAttribute(name, value);
  }

  corner(square) {
    const { columns, side } = data.board;
    return [(square % columns) * side, Math.floor(square / columns) * side];
  }

  centre(square) {
    return this.corner(square).map((length) => length + data.board.side / 2);
  }

  /** A rectangle from one square to another. */
  cover(parent, square, style, last = square) {
    const [[x, y], [right, bottom]] = [this.corner(square), this.corner(last)];
    const side = data.board.side;
    return draw(parent, "rect", { class: style, x, y, width: right - x + side, height: bottom - y + side });
  }

  join(parent, from, to, style) {
    draw(parent, "path", { class: style, d: `M${this.centre(from)}L${this.centre(to)}` });
  }

  /** What is known of a square. After a conflict, inference has not checked the squares that are left. */
  stateOf(square) {
    const { squares, stoppedEarly, run } = this.frame;
    const known = squares.get(square) ?? { state: run.algorithm === "min-conflicts" ? "empty" : "open" };
    const isUnsure = known.state === "open" || (known.state === "forced" && run.algorithm === "backtracking");
    return stoppedEarly && isUnsure ? { state: "unchecked" } : known;
  }

  show(frame) {
    const { marks } = this;
    const { step, path } = (this.frame = frame);
    marks.replaceChildren();
    if (frame.run.algorithm === "min-conflicts") this.showScores(frame);
    else this.showChoice(frame, step.kind === "solution" && frame.whole ? path : path.slice(-1));
    this.targets.forEach((target, square) => {
      const { state, kind, fresh } = this.stateOf(square);
      const [x, y] = this.centre(square);
      target.dataset.state = state;
      if (state === "open") {
        const tried = step.kind === "backtrack" && step.emptiedSquares.includes(square);
        draw(marks, "circle", { class: tried ? "tried" : state, cx: x, cy: y, r: 4.5 });
      } else if (state === "unchecked") {
        draw(marks, "text", { class: state, x, y }, "?");
      } else if (state === "removed") {
        draw(marks, "path", { class: fresh ? "removed fresh" : state, d: `M${x - 7} ${y - 7}l14 14m0-14l-14 14` });
      } else if (state === "placed" || state === "forced") {
        const piece = draw(marks, "g", { class: state, transform: `translate(${this.corner(square)})` });
        piece.innerHTML = data.board.pieces[kind]; // drawn and escaped when the page was written
      }
    });
    for (const [, score, [square]] of step.scores.filter(([, , squares]) => squares.length === 1)) {
      const [x, y] = this.centre(square);
      const shift = frame.squares.has(square) ? 13 : 0;
      draw(marks, "text", { class: shift ? "score small" : "score", x: x + shift, y: y - shift }, score);
    }
    if (this.pointed !== null) this.point(this.pointed);
  }

  showChoice({ step, whole, fails }, latest) {
    const { marks } = this;
    const style = whole || fails ? step.style : "node";
    for (const node of latest) {
      for (const [square] of node.parent || step.kind === "solution" ? node.placed : []) this.cover(marks, square, `latest ${style}`);
    }
    if (!whole && !fails) return;
    const emptied = step.emptiedSquares;
    if (emptied.length && emptied.at(-1) - emptied[0] === emptied.length - 1 && emptied.length <= data.board.columns) {
      this.cover(marks, emptied[0], "emptied", emptied.at(-1));
    } else {
      for (const square of emptied) this.cover(marks, square, "emptied");
    }
    const attackers = step.conflict && !step.emptied.length ? readReason(step.conflict).squares : [];
    for (const [square] of step.placed.slice(-1)) for (const other of attackers) this.join(marks, other, square, "attack");
  }

  showScores({ step, clashes }) {
    const { marks } = this;
    for (const [value, , squares] of step.scores) {
      for (const square of squares) {
        const [cx, cy] = this.centre(square);
        this.cover(marks, square, value === step.choice[1] ? "latest" : "weighed");
        if (value === step.previous[1] && value !== step.choice[1]) draw(marks, "circle", { class: "tried", cx, cy, r: 15 });
      }
    }
    for (const [square] of step.kind === "solution" ? step.placed : []) this.cover(marks, square, "latest solution");
    for (const { squares } of clashes) squares.slice(1).forEach((square, i) => this.join(marks, squares[i], square, "attack"));
  }

  describe(square) {
    const name = data.board.names[square];
    const { state, reason, step } = this.stateOf(square);
    const { clashes, run, stoppedEarly, step: now } = this.frame;
    if (run.algorithm === "min-conflicts") {
      const score = now.scores.find(([, , squares]) => squares.includes(square))?.[1];
      const broken = clashes.filter(({ squares }) => squares.includes(square)).map(({ sentence }) => sentence);
      if (state === "placed") return [`${name} ${broken.length ? "is in conflict:" : "is in no conflict."}`, ...broken].join("\n");
      return score === undefined ? `${name} is empty.` : `A piece on ${name} would be in ${score} conflict${score === 1 ? "" : "s"}.`;
    }
    const [variable, low, high] = step?.choice ?? [];
    const { name: chosen, values } = data.variables[variable] ?? {};
    const choice = chosen && (low === high ? `${chosen} = ${values[low]}` : `${chosen} in ${values[low]}..${values[high]}`);
    const forced = run.algorithm === "backtracking" ? "nothing else is left, and the search has yet to try it" : "unit propagation put it there";
    return {
      open: () => (run.looksAhead ? `${name} is still open.` : `${name} is not removed, because this run does not look ahead.`),
      unchecked: () => `${name} was not checked: inference stopped at the conflict.`,
      removed: () => `${name} was removed ${when(step)} ${reason.why}.`,
      ruledOut: () => (choice ? `${name} stays empty, because the search chose ${choice}.` : `No value reaches ${name}.`),
      forced: () => `${name} is forced: ${forced}.${stoppedEarly ? " Propagation stopped at the conflict, so this piece may be under attack." : ""}`,
      placed: () => (step.parent ? `${name} was chosen ${when(step)}: ${choice ?? step.label}.` : `${name} is given.`),
    }[state]();
  }

  highlight(square) {
    this.pointer.replaceChildren();
    if (square === null) return;
    this.cover(this.pointer, square, "pointed");
    for (const culprit of this.stateOf(square).reason?.squares ?? []) {
      this.cover(this.pointer, culprit, "pointed");
      this.join(this.pointer, culprit, square, "pointed");
    }
  }
}
