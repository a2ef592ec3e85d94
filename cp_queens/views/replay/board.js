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

  /** A square goes by its chess name. Constraints speak of the variables, so each row also shows its variable. */
  nameRows(grid) {
    const [{ columns, side, rowVariables }, box] = [data.board, grid.ownerSVGElement.viewBox.baseVal];
    const names = rowVariables.map((variable) => shorten(data.variables[variable].name, 16));
    names.forEach((name, row) => draw(grid, "text", { class: "term", x: columns * side + 4, y: (row + 0.5) * side + 4, "text-anchor": "start" }, name));
    const width = box.width + 6.5 * Math.max(...names.map(({ length }) => length));
    grid.ownerSVGElement.setAttribute("viewBox", `0 0 ${width} ${box.height}`);
    grid.previousElementSibling.setAttribute("width", width);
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
    return stoppedEarly && known.state === "open" ? { state: "unchecked" } : known;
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
      if (kind !== undefined) this.showPiece(square, kind, state !== "placed");
      if (state === "open") {
        const tried = step.kind === "backtrack" && step.emptiedSquares.includes(square);
        draw(marks, "circle", { class: tried ? "tried" : state, cx: x, cy: y, r: 4.5 });
      } else if (state === "unchecked") {
        draw(marks, "text", { class: state, x, y }, "?");
      } else if (state === "removed") {
        draw(marks, "path", { class: fresh ? "removed fresh" : state, d: `M${x - 7} ${y - 7}l14 14m0-14l-14 14` });
      }
    });
    for (const [, score, [square]] of step.scores.filter(([, , squares]) => squares.length === 1)) {
      const [x, y] = this.centre(square);
      const shift = frame.squares.has(square) ? 13 : 0;
      draw(marks, "text", { class: shift ? "score small" : "score", x: x + shift, y: y - shift }, score);
    }
    if (this.pointed !== null) this.point(this.pointed);
  }

  /** A piece that inference has forced is pale, and has a dashed ring. */
  showPiece(square, kind, isForced) {
    const [cx, cy] = this.centre(square);
    if (isForced) draw(this.marks, "circle", { class: "ring", cx, cy, r: 18 });
    const piece = draw(this.marks, "g", { class: isForced ? "forced" : "placed", "data-on": data.board.names[square], transform: `translate(${this.corner(square)})` });
    piece.innerHTML = data.board.pieces[kind]; // drawn and escaped when the page was written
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
    if (step.conflict) this.showConflict(step);
  }

  /** One square that is to blame alone gets a line to the square that it rules out. Several get a frame each. */
  showConflict(step) {
    const { squares, variables } = readReason(step.conflict);
    const victims = step.emptied.length ? step.removed.at(-1)[3] : step.choice ? step.placed.map(([square]) => square) : [];
    if (squares.length === 1 && variables.length === 1 && victims.length === 1) this.join(this.marks, squares[0], victims[0], "attack");
    else for (const square of squares) this.cover(this.marks, square, "culprit");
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
    const { state, reason, step, kind } = this.stateOf(square);
    const { clashes, run, stoppedEarly, step: now } = this.frame;
    if (run.algorithm === "min-conflicts") {
      const score = now.scores.find(([, , squares]) => squares.includes(square))?.[1];
      const broken = clashes.filter(({ squares }) => squares.includes(square)).map(({ sentence }) => sentence);
      if (state === "placed") return [`${name} ${broken.length ? "is in conflict:" : "is in no conflict."}`, ...broken].join("\n");
      return score === undefined ? `${name} is empty.` : `A piece on ${name} would be in ${score} conflict${score === 1 ? "" : "s"}.`;
    }
    const [variable, low, high] = step?.choice ?? [];
    const { name: chosen, values, squares } = data.variables[variable] ?? {};
    const range = (names) => (low === high ? names[low] : `${names[low]}..${names[high]}`);
    const choice = chosen && (squares ? `${range(squares)} for ${chosen}` : `${chosen} ${low === high ? "=" : "in"} ${range(values)}`);
    const forced = run.algorithm === "backtracking" ? "nothing else is left, and the search has yet to try it" : "unit propagation put it there";
    return {
      open: () => (run.looksAhead ? `${name} is still open.` : `${name} is not removed, because this run does not look ahead.`),
      unchecked: () => `${name} was not checked: inference stopped at the conflict.`,
      removed: () => `${name} was ${kind === undefined ? "" : "forced, and then "}removed ${when(step)} ${reason.why}.`,
      ruledOut: () => (choice ? `${name} stays empty, because the search chose ${choice}.` : `No value reaches ${name}.`),
      forced: () => `${name} is forced: ${forced}.${stoppedEarly ? " Inference stopped at the conflict, so this piece may be under attack." : ""}`,
      placed: () => (step.parent ? `${name} was chosen ${when(step)}${choice && !squares ? `: ${choice}` : ""}.` : `${name} is given.`),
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
