// Draws the search tree. If it is too wide, only the largest subtree around the current node that fits is drawn.
// Each level above that subtree shows the node on the path, and its siblings without their children.

const LEAF_WIDTH = 0.62; // the least room for a leaf; lengths here are in rem
const LEVEL_HEIGHTS = [1.3, 5];

/** Give each step its depth, its children, and the number of leaves and solutions at or below it. */
function growTree(steps) {
  for (const step of steps) {
    Object.assign(step, { children: [], leaves: 0, found: 0, depth: step.parent ? step.parent.depth + 1 : 0 });
    if (step.isNode) step.parent?.children.push(step);
  }
  for (const step of steps.toReversed()) {
    step.leaves = step.children.reduce((sum, child) => sum + child.leaves, 0) || 1;
    step.found = step.children.reduce((sum, child) => sum + child.found, Number(step.kind === "solution"));
  }
}

/** Each node to draw, with its x and the width that no other node uses. */
function layOut(path, width, leafWidth) {
  const places = new Map([[path[0], { x: width / 2, room: width }]]);
  function unfold(node, left, room) {
    for (const child of node.children) {
      const share = (room * child.leaves) / node.leaves;
      places.set(child, { x: left + share / 2, room: share });
      unfold(child, left, share);
      left += share;
    }
  }
  for (const node of path) {
    const whole = node.leaves * leafWidth <= width;
    const span = Math.min(width, (whole ? node.leaves : node.children.length) * leafWidth * 9);
    const left = Math.max(0, Math.min(places.get(node).x - span / 2, width - span));
    if (whole) {
      unfold(node, left, span);
      break;
    }
    const room = span / node.children.length;
    node.children.forEach((child, i) => places.set(child, { x: left + (i + 0.5) * room, room }));
  }
  return places;
}

/** What the margin says of a node on the path: its variable, unless a square names it; or in SAT, its literal. */
function marginNote({ choice, parent, label, isNode }) {
  const note = !parent || !isNode ? "" : !choice ? label : data.board ? "" : data.variables[choice[0]].name;
  return shorten(note, 16);
}

class TreeView {
  constructor(element, steps, goTo) {
    Object.assign(this, { element, canvas: element.querySelector("svg") });
    growTree(steps);
    onTap(element, ({ target }) => target.closest("[data-step]")?.dataset.step ?? null, (step) => goTo(Number(step)));
    this.margin = 0.5 * steps.reduce((most, step) => Math.max(most, marginNote(step).length), 0);
    this.levels = 1 + steps.reduce((most, step) => Math.max(most, step.isNode ? step.depth : 0), 0);
  }

  show({ path, step }) {
    const { element, canvas } = this;
    const rem = remSize();
    const margin = (1 + this.margin) * rem;
    if (element.clientWidth <= margin + rem) return; // the page is not yet laid out
    const [least, most] = LEVEL_HEIGHTS.map((height) => height * rem);
    const [width, height] = clear(canvas, least * this.levels);
    const level = Math.min(most, height / this.levels);

    const places = layOut(path, width - margin - rem, LEAF_WIDTH * rem);
    const at = (node) => [margin + places.get(node).x, (node.depth + 0.5) * level];
    const edges = draw(canvas, "g");
    const aside = [...places.keys()].filter((node) => !path.includes(node));
    for (const node of [...aside, ...path]) {
      const status = path.includes(node) ? "on-path" : node.number > step.number ? "future" : "past";
      if (node.parent) draw(edges, "path", { class: `edge ${status}`, d: `M${at(node.parent)}L${at(node)}` });
      const group = draw(canvas, "g", { class: `${node.style} ${status}`, transform: `translate(${at(node)})` });
      group.classList.toggle("current", node === path.at(-1));
      group.dataset.step = node.number;
      const folded = node.children.length > 0 && !places.has(node.children[0]);
      this.mark(group, node, { room: places.get(node).room, level, rem, folded });
    }

    for (const node of path.filter(marginNote)) draw(canvas, "text", { class: "level", x: 0, y: at(node)[1] }, marginNote(node));
    if (step.jumped && places.has(step.jumpedFrom)) this.jump(at(step.jumpedFrom), at(step.parent), rem);

    const y = at(path.at(-1))[1];
    element.scrollTop = Math.min(Math.max(element.scrollTop, y + 1.5 * level - element.clientHeight), y - 1.5 * level);
  }

  jump([x, y], [toX, toY], rem) {
    const side = Math.max(x, toX) + 3 * rem;
    const end = toX + 1.6 * rem;
    draw(this.canvas, "path", { class: "jump", d: `M${x + 0.5 * rem} ${y}C${side} ${y} ${side + rem} ${toY} ${end} ${toY}` });
    draw(this.canvas, "path", { class: "jump head", d: `M${end - 0.4 * rem} ${toY}l${0.7 * rem} ${-0.35 * rem}v${0.7 * rem}z` });
  }

  mark(group, node, { room, level, rem, folded }) {
    const box = (style, width, height, more) =>
      draw(group, "rect", { class: style, x: -width / 2, y: -height / 2, width, height, ...more });
    const [width, height] = [(0.8 + 0.55 * node.label.length) * rem, Math.min(1.35 * rem, 0.8 * level)];
    draw(group, "title").textContent = `Step ${node.number}: ${node.sentence}`;
    box("reach", Math.min(room, width), height);
    const labelled = room >= width + 0.2 * rem;
    const size = Math.min(0.8 * room, 0.75 * rem);
    if (folded) {
      const [left, tip] = labelled ? [width / 2 + 0.4 * rem, -0.25 * rem] : [0, size / 2];
      const d = `M${left} ${tip}l${0.3 * rem} ${0.5 * rem}h${-0.6 * rem}z`;
      draw(group, "path", { class: node.found ? "fold fruitful" : "fold", d });
    }
    const round = node.kind === "node" ? height / 2 : 1;
    if (labelled) {
      box("mark", width, height, { rx: round });
      draw(group, "text").textContent = node.label;
    } else {
      box("mark", size, size, { rx: round, transform: node.kind === "solution" ? "rotate(45)" : "" });
    }
  }
}

/** Local search has no tree. This draws the number of conflicts after each step. */
class ChartView {
  constructor(element, steps, goTo) {
    Object.assign(this, { steps, canvas: element.querySelector("svg") });
    this.most = steps.reduce((most, { clashes }) => Math.max(most, clashes.length), 1);
    onTap(element, ({ clientX }) => this.stepAt(clientX - element.getBoundingClientRect().left), goTo);
  }

  stepAt(x) {
    return Math.max(0, Math.min(this.steps.length - 1, Math.round((x - this.left) / this.pitch)));
  }

  show({ step }) {
    const { canvas, steps, most } = this;
    const [[width, height], rem] = [clear(canvas), remSize()];
    this.left = 2.5 * rem;
    this.pitch = (width - this.left - rem) / Math.max(1, steps.length - 1);
    const y = (conflicts) => 1.8 * rem + (1 - conflicts / most) * (height - 3.4 * rem);
    const at = (each) => [this.left + each.number * this.pitch, y(each.clashes.length)];
    draw(canvas, "text", { x: 0, y: 0.6 * rem, class: "caption" }, "Conflicts after each step");
    for (const conflicts of new Set([0, Math.floor(most / 2), most])) {
      draw(canvas, "path", { class: "tick", d: `M${this.left} ${y(conflicts)}H${width - rem}` });
      draw(canvas, "text", { x: this.left - 1.3 * rem, y: y(conflicts) }, conflicts);
    }
    for (const each of new Set([steps[0], steps.at(-1)])) draw(canvas, "text", { x: Math.min(at(each)[0], width - 1.5 * rem), y: height - 0.6 * rem }, number(each.number));
    const line = (some) => some.map((each) => `${each.parent ? "L" : "M"}${at(each)}`).join("");
    draw(canvas, "path", { class: "future", d: line(steps) });
    draw(canvas, "path", { class: "past", d: line(steps.slice(0, step.number + 1)) });
    for (const each of [...steps.filter(({ kind }) => kind === "solution"), step]) {
      draw(canvas, "circle", { class: `${each.style}${each === step ? " current" : ""}`, cx: at(each)[0], cy: at(each)[1], r: 0.4 * rem });
    }
  }
}
