// At a conflict, the implication graph. At any other step, the clauses that have been learnt.

const MAX_CLAUSES = 100;
const [COLUMN_GAP, ROW_HEIGHT] = [2.6, 1.7];

class LearningView {
  constructor(element, steps) {
    [this.heading, this.canvas, this.list] = element.children;
    [this.zoom, this.caption] = this.heading.children;
    this.zoom.onclick = () => {
      this.zoom.setAttribute("aria-pressed", (this.isZoomed = !this.isZoomed));
      this.show(this.frame);
    };
    Object.assign(this, { element, learnt: steps.filter(({ learnt }) => learnt) });
  }

  show(frame) {
    const { step, fails, run } = (this.frame = frame);
    const { caption, canvas, list } = this;
    const causes = fails || step.kind === "learn" ? step.causes : [];
    list.replaceChildren();
    canvas.style.display = causes.length ? "" : "none";
    this.zoom.hidden = !causes.length;
    this.element.classList.toggle("zoomed", Boolean(this.isZoomed && causes.length));
    this.element.style.setProperty("--controls", `${document.querySelector("nav").offsetHeight}px`);
    if (causes.length) {
      caption.textContent = step.kind === "learn" ? "The clause forbids the marked literals together." : "What led to the conflict (@ gives the level):";
      this.graph(causes, ...step.layout);
      return this.element.scrollTo(canvas.clientWidth, (this.element.scrollHeight - this.element.clientHeight) / 2); // to the conflict
    }
    const known = this.learnt.filter((each) => each.number <= step.number);
    caption.textContent = known.length ? "Learnt clauses, the newest first:" : run.algorithm === "dpll" ? "This run learns no clauses." : "No clause has been learnt yet.";
    if (step.noGraph && (fails || step.kind === "learn")) caption.prepend(`${step.noGraph} `);
    for (let i = known.length; i > Math.max(0, known.length - MAX_CLAUSES); i--) draw(list, "li", { value: i }, known[i - 1].learnt);
  }

  /** An edge slants only between the columns, so it never passes behind a literal. Lengths are in em. */
  graph(causes, places, routes) {
    const { element, canvas, heading } = this;
    const level = causes.at(-1)[1];
    const texts = causes.map(([literal, own], i) => (i < causes.length - 1 ? `${literal} @${own}` : literal));
    const halves = texts.map(({ length }) => 0.3 * length + 0.3);
    const columns = [];
    for (let column = 0, left = 0.3; column <= places.at(-1)[0]; column++) {
      const half = Math.max(...halves.filter((_, i) => places[i][0] === column));
      columns.push({ left, middle: left + half, right: left + 2 * half });
      left += 2 * half + COLUMN_GAP;
    }
    const y = (row) => (row + 0.5) * ROW_HEIGHT;
    const [across, down] = [columns.at(-1).right + 0.3, y(Math.max(...[...places, ...routes.flat()].map(([, row]) => row)) + 0.5)];
    const fitting = Math.min(1.1 * remSize(), (element.offsetWidth - 2) / across, Math.max(20, element.offsetHeight - heading.offsetHeight - 4) / down);
    const font = this.isZoomed ? Math.max(0.9 * remSize(), fitting) : fitting;
    clear(canvas, Math.floor(down * font));
    canvas.setAttribute("width", Math.floor(across * font));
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
      group.onclick = () => edges.forEach(({ path, ends }) => path.classList.toggle("chosen", ends.includes(`${places[i]}`)));
    });
  }
}
