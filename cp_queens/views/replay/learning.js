// At a conflict, the implication graph. At any other step, the clauses that have been learnt.

const MAX_CLAUSES = 100;
const [COLUMN_GAP, ROW_HEIGHT] = [2.4, 1.6];
const LITERAL_SIZES = [0.78, 1.1]; // in rem; a graph that does not fit at the least size scrolls

/** Everything that a zoomed pane covers. The controls stay in sight. */
function coveredBy(element) {
  if (element === document.body) return [];
  const beside = [...element.parentElement.children].filter((each) => each !== element && !each.matches("nav"));
  return [...beside, ...coveredBy(element.parentElement)];
}

class LearningView {
  constructor(element, steps) {
    Object.assign(this, { element, learnt: steps.filter(({ learnt }) => learnt), isZoomed: false });
    [this.zoom, this.fit, this.caption] = element.firstElementChild.children;
    this.box = element.lastElementChild;
    [this.canvas, this.list] = this.box.children;
    this.zoom.onclick = () => this.setZoom(!this.isZoomed);
    this.fit.onchange = () => this.show(this.frame);
    // With the focus here, the arrow keys scroll, and do not step. A click on the graph does not take the focus.
    this.box.onkeydown = (event) => {
      if (event.key.startsWith("Arrow")) event.stopPropagation();
      if (event.key === "Escape") this.box.blur();
    };
    this.canvas.onmousedown = (event) => event.preventDefault();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.isZoomed && this.setZoom(false));
  }

  setZoom(wanted) {
    this.isZoomed = wanted;
    this.element.classList.toggle("zoomed", wanted);
    this.zoom.setAttribute("aria-pressed", wanted);
    this.zoom.textContent = wanted ? "Close" : "Zoom";
    for (const each of coveredBy(this.element)) each.inert = wanted;
    this.show(this.frame);
    (wanted ? this.box : this.zoom).focus();
  }

  show(frame) {
    const { step, fails, run } = (this.frame = frame);
    const { caption, canvas, list, box } = this;
    const causes = fails || step.kind === "learn" ? step.causes : [];
    const view = [step.number, causes.length, this.isZoomed, this.fit.control.checked, this.element.clientWidth, this.element.clientHeight].join();
    if (view === this.view && causes.length) return; // the graph stays where the reader has scrolled it
    this.view = view;
    list.replaceChildren();
    canvas.style.display = causes.length ? "" : "none";
    this.fit.hidden = !causes.length;
    if (causes.length) {
      caption.textContent = step.kind === "learn" ? "The clause forbids the marked literals together." : "What led to the conflict (@ gives the level).";
      this.graph(causes, ...step.layout);
      const [conflict, sight] = [canvas.querySelector(".conflict"), box].map((each) => each.getBoundingClientRect());
      return box.scrollBy(box.scrollWidth, conflict.top - sight.top - (sight.height - conflict.height) / 2);
    }
    const known = this.learnt.filter((each) => each.number <= step.number);
    caption.textContent = known.length ? "Learnt clauses, the newest first:" : run.algorithm === "dpll" ? "This run learns no clauses." : "No clause has been learnt yet.";
    if (step.noGraph && (fails || step.kind === "learn")) caption.prepend(`${step.noGraph} `);
    for (let i = known.length; i > Math.max(0, known.length - MAX_CLAUSES); i--) draw(list, "li", { value: i }, known[i - 1].learnt);
  }

  /** An edge slants only between the columns, so it never passes behind a literal. Lengths are in em. */
  graph(causes, places, routes) {
    const { box, canvas, caption } = this;
    const level = causes.at(-1)[1];
    const texts = causes.map(([literal, own], i) => (i < causes.length - 1 ? `${literal} @${own}` : literal));
    const halves = texts.map(({ length }) => 0.32 * length + 0.35);
    const columns = [];
    for (let column = 0, left = 0.3; column <= places.at(-1)[0]; column++) {
      const half = Math.max(...halves.filter((_, i) => places[i][0] === column));
      columns.push({ left, middle: left + half, right: left + 2 * half });
      left += 2 * half + COLUMN_GAP;
    }
    const y = (row) => (row + 0.5) * ROW_HEIGHT;
    const [across, down] = [columns.at(-1).right + 0.3, y(Math.max(...[...places, ...routes.flat()].map(([, row]) => row)) + 0.5)];
    const [least, most] = LITERAL_SIZES.map((size) => size * remSize());
    const fitting = () => Math.min(most, (box.offsetWidth - 2) / across, (box.offsetHeight - 2) / down);
    const scrolls = fitting() < least && !this.fit.control.checked;
    this.fit.hidden = fitting() >= least;
    if (scrolls) caption.append(" Scroll for more.");
    const font = scrolls ? least : fitting();
    canvas.replaceChildren();
    canvas.setAttribute("width", Math.floor(across * font));
    canvas.setAttribute("height", Math.floor(down * font));
    canvas.setAttribute("viewBox", `0 0 ${10 * across} ${10 * down}`);
    const point = (x, row, down = 0) => `${10 * x},${10 * y(row) + down}`;
    const halfAt = ([column, row]) => halves[places.findIndex((each) => each[0] === column && each[1] === row)];
    const edges = routes.map((route) => {
      const [[first, from], [last, to]] = [route[0], route.at(-1)];
      const tip = columns[last].middle - halfAt(route.at(-1));
      const between = route.slice(1, -1).flatMap(([column, row]) => [point(columns[column].left, row), point(columns[column].right, row)]);
      const points = [point(columns[first].middle + halfAt(route[0]), from), point(columns[first].right + 0.1, from), ...between, point(columns[last].left - 0.6, to), point(tip - 0.4, to)];
      draw(canvas, "polygon", { points: `${point(tip, to)} ${point(tip - 0.5, to, -3)} ${point(tip - 0.5, to, 3)}` });
      return { path: draw(canvas, "path", { d: `M${points.join("L")}` }), ends: [`${route[0]}`, `${route.at(-1)}`] };
    });
    causes.forEach(([, own, antecedents, isLearnt], i) => {
      const kind = i === causes.length - 1 ? "conflict" : own < level ? "earlier" : antecedents.length ? "implied" : "decided";
      const group = draw(canvas, "g", { class: `cause ${kind}${isLearnt ? " learnt" : ""}`, transform: `translate(${point(columns[places[i][0]].middle, places[i][1])})`, "font-size": 10 });
      draw(group, "rect", { x: -10 * halves[i], y: -7, width: 20 * halves[i], height: 14, rx: 3 });
      draw(group, "text", {}, texts[i]);
      group.onclick = () => {
        for (const { path, ends } of edges) path.classList.toggle("chosen", ends.includes(`${places[i]}`));
        caption.textContent = antecedents.length ? `${kind === "conflict" ? "The conflict" : causes[i][0]} follows from ${antecedents.map((each) => causes[each][0]).join(", ")}.` : `${causes[i][0]} was set at level ${own}.`;
      };
    });
  }
}
