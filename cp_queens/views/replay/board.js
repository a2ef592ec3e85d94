// The board at one step. Squares are numbered in reading order.

function draw(parent, tag, attributes = {}) {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

/** What is known of each square after the steps on a path. A square that is missing is open. */
function squaresAfter(path) {
  const squares = new Map();
  for (const step of path) {
    for (const square of step.ruledOut) if (!squares.has(square)) squares.set(square, { state: "ruledOut", step });
    for (const [square, kind] of step.forced) {
      if (squares.get(square)?.state !== "placed") squares.set(square, { state: "forced", kind, step });
    }
    for (const [square, kind] of step.placed) squares.set(square, { state: "placed", kind, step });
    for (const { square, why, culprits } of step.removed) squares.set(square, { state: "removed", why, culprits, step });
  }
  return squares;
}

class BoardView {
  constructor(element, board, tip) {
    Object.assign(this, { board, tip, pointed: null });
    const grid = element.querySelector("svg > g");
    [this.marks, this.pointer] = [draw(grid, "g"), draw(grid, "g")];
    this.targets = board.names.map((name, square) => {
      const target = this.cover(grid, square, "square");
      target.dataset.square = name;
      target.onpointerenter = target.onclick = () => this.point(square);
      return target;
    });
    element.onmouseleave = element.onblur = () => this.point(null);
    element.onkeydown = (event) => this.walk(event);
    element.onmousedown = (event) => event.preventDefault(); // do not take the focus, so the arrow keys still step
  }

  corner(square) {
    const { columns, side } = this.board;
    return [(square % columns) * side, Math.floor(square / columns) * side];
  }

  centre(square) {
    return this.corner(square).map((length) => length + this.board.side / 2);
  }

  /** A rectangle from one square to another. */
  cover(parent, square, style, last = square) {
    const [[x, y], [right, bottom]] = [this.corner(square), this.corner(last)];
    const side = this.board.side;
    return draw(parent, "rect", { class: style, x, y, width: right - x + side, height: bottom - y + side });
  }

  join(parent, from, to, style) {
    draw(parent, "path", { class: style, d: `M${this.centre(from)}L${this.centre(to)}` });
  }

  /** `path` runs from the root to the node in view, and `step` is what just happened there. */
  show(path, step) {
    const { marks } = this;
    marks.replaceChildren();
    this.squares = squaresAfter(path);
    const latest = (step.kind === "solution" ? path : path.slice(-1)).flatMap((each) => each.placed);
    for (const [square] of latest) this.cover(marks, square, `latest ${step.style}`);
    const { emptied } = step;
    if (emptied.length && emptied.at(-1) - emptied[0] === emptied.length - 1 && emptied.length <= this.board.columns) {
      this.cover(marks, emptied[0], "emptied", emptied.at(-1));
    } else {
      for (const square of emptied) this.cover(marks, square, "emptied");
    }
    for (const [square] of step.placed) for (const other of step.attackers) this.join(marks, other, square, "attack");
    this.targets.forEach((target, square) => {
      const { state = "open", kind, step: when } = this.squares.get(square) ?? {};
      const [x, y] = this.centre(square);
      target.dataset.state = state;
      if (state === "open") {
        const tried = step.kind === "backtrack" && emptied.includes(square);
        draw(marks, "circle", { class: tried ? "tried" : state, cx: x, cy: y, r: 4.5 });
      } else if (state === "removed") {
        draw(marks, "path", { class: when === step ? "removed fresh" : state, d: `M${x - 7} ${y - 7}l14 14m0-14l-14 14` });
      } else if (state !== "ruledOut") {
        const piece = draw(marks, "g", { class: state, transform: `translate(${this.corner(square)})` });
        piece.innerHTML = this.board.pieces[kind]; // drawn and escaped when the page was written
      }
    });
    if (this.pointed !== null) this.point(this.pointed);
  }

  describe(square) {
    const name = this.board.names[square];
    const { state = "open", why, step } = this.squares.get(square) ?? {};
    const choice = step?.variable ? `${step.variable} = ${step.shown}` : null;
    const when = choice ? `at step ${step.number}` : "before any choice";
    return {
      open: `${name} is still open.`,
      removed: `${name} was removed ${when} ${why}.`,
      ruledOut: choice ? `${name} stays empty, because the search chose ${choice}.` : `No value reaches ${name}.`,
      forced: `${name} is forced: nothing else is left.`,
      placed: `${name} was chosen ${when}: ${choice}.`,
    }[state];
  }

  point(square) {
    const { tip, pointer } = this;
    this.pointed = square;
    pointer.replaceChildren();
    tip.hidden = square === null || !this.squares;
    if (tip.hidden) return;
    this.cover(pointer, square, "pointed");
    for (const culprit of this.squares.get(square)?.culprits ?? []) {
      this.cover(pointer, culprit, "pointed");
      this.join(pointer, culprit, square, "pointed");
    }
    tip.textContent = this.describe(square);
    // Beside the board, where it hides no square; or if there is no room, below it.
    const [box, corner] = [this.targets[square], this.targets.at(-1)].map((each) => each.getBoundingClientRect());
    const beside = corner.right + 10 + tip.offsetWidth < innerWidth;
    const [left, top] = beside ? [corner.right + 10, box.top] : [box.left, corner.bottom + 10];
    tip.style.left = `${Math.max(4, Math.min(left, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.min(top, innerHeight - tip.offsetHeight - 4)}px`;
  }

  walk(event) {
    const { columns, names } = this.board;
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (event.key === "Escape") event.currentTarget.blur();
    if (!move) return;
    event.preventDefault();
    event.stopPropagation();
    this.point(this.pointed === null ? 0 : (this.pointed + move + names.length) % names.length);
  }
}
