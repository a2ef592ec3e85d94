// Draws the search tree. If it is too wide, only the largest subtree around the current node that fits is drawn.
// Each level above that subtree shows the node on the path, and its siblings without their children.

const LEAF_WIDTH = 0.62; // the least room for a leaf; lengths here are in rem
const LEVEL_HEIGHTS = [1.3, 5];

/** Give each step its depth, its children, and the number of leaves and solutions at or below it. */
function growTree(steps) {
  for (const step of steps) {
    Object.assign(step, { children: [], leaves: 0, found: 0, depth: step.parent ? step.parent.depth + 1 : 0 });
    if (step.kind !== "backtrack") step.parent?.children.push(step);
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

class TreeView {
  constructor(element, steps, goTo) {
    Object.assign(this, { element, goTo, canvas: element.querySelector("svg") });
    this.levels = 1 + steps.reduce((most, step) => Math.max(most, step.kind === "backtrack" ? 0 : step.depth), 0);
  }

  show(path, step) {
    const { element, canvas } = this;
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    if (element.clientWidth <= 2 * rem) return; // the page is in a frame that is hidden, or not yet laid out
    const [least, most] = LEVEL_HEIGHTS.map((height) => height * rem);
    const level = Math.max(least, Math.min(most, Math.floor(element.clientHeight / this.levels)));
    canvas.setAttribute("height", level * this.levels);
    canvas.setAttribute("width", element.clientWidth);
    canvas.replaceChildren();

    const places = layOut(path, element.clientWidth - 2 * rem, LEAF_WIDTH * rem);
    const at = (node) => [rem + places.get(node).x, (node.depth + 0.5) * level];
    const edges = draw(canvas, "g");
    const aside = [...places.keys()].filter((node) => !path.includes(node));
    for (const node of [...aside, ...path]) {
      const status = path.includes(node) ? "on-path" : node.number > step.number ? "future" : "past";
      if (node.parent) draw(edges, "path", { class: `edge ${status}`, d: `M${at(node.parent)}L${at(node)}` });
      const group = draw(canvas, "g", { class: `${node.style} ${status}`, transform: `translate(${at(node)})` });
      group.classList.toggle("current", node === path.at(-1));
      group.dataset.step = node.number;
      // Not on click: while the replay plays, the element is replaced between press and release.
      group.onpointerdown = () => this.goTo(node.number);
      const folded = node.children.length > 0 && !places.has(node.children[0]);
      this.mark(group, node, { room: places.get(node).room, level, rem, folded });
    }

    const y = at(path.at(-1))[1];
    element.scrollTop = Math.min(Math.max(element.scrollTop, y + 1.5 * level - element.clientHeight), y - 1.5 * level);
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
