// At a conflict, the implication graph. At any other step, the clauses that have been learnt.

const MAX_CLAUSES = 100;

class LearningView {
  constructor(element, steps) {
    [this.caption, this.canvas, this.list] = element.children;
    Object.assign(this, { element, learnt: steps.filter(({ learnt }) => learnt) });
  }

  show({ step, fails, run }) {
    const { caption, canvas, list } = this;
    const causes = fails || step.kind === "learn" ? step.causes : [];
    list.replaceChildren();
    canvas.style.display = causes.length ? "" : "none";
    if (causes.length) {
      caption.textContent = step.kind === "learn" ? "The clause forbids the marked literals together." : "What led to the conflict (@ gives the level):";
      this.graph(causes);
      return this.element.scrollTo(canvas.clientWidth, (this.element.scrollHeight - this.element.clientHeight) / 2); // to the conflict
    }
    const known = this.learnt.filter((each) => each.number <= step.number);
    caption.textContent = known.length ? "Learnt clauses, the newest first:" : run.algorithm === "dpll" ? "This run learns no clauses." : "No clause has been learnt yet.";
    for (let i = known.length; i > Math.max(0, known.length - MAX_CLAUSES); i--) draw(list, "li", { value: i }, known[i - 1].learnt);
  }

  /** Each literal stands one column to the right of all that implied it; an earlier level stands next to its use. */
  graph(causes) {
    const { element, canvas, caption } = this;
    const level = causes.at(-1)[1];
    const column = [];
    causes.forEach(([, , antecedents], i) => (column[i] = Math.max(-1, ...antecedents.map((each) => column[each])) + 1));
    causes.forEach(([, own], i) => {
      if (own < level) column[i] = Math.min(...causes.map(([, , antecedents], j) => (antecedents.includes(i) ? column[j] : Infinity))) - 1;
    });
    const columns = Array.from({ length: column.at(-1) + 1 }, (_, place) => [...causes.keys()].filter((i) => column[i] === place));
    const texts = causes.map(([literal, own], i) => (i < causes.length - 1 ? `${literal} @${own}` : literal));
    const widths = columns.map((members) => 0.6 * Math.max(1, ...members.map((i) => texts[i].length)) + 2.2);
    const [across, down] = [widths.reduce((sum, each) => sum + each), 1.75 * Math.max(...columns.map(({ length }) => length))];
    const room = element.clientHeight - caption.offsetHeight - 2;
    const font = Math.max(0.6 * remSize(), Math.min(remSize(), element.clientWidth / across, room / down));
    const [, height] = clear(canvas, Math.max(room, down * font));
    const stretch = Math.max(1, Math.min(1.6, element.clientWidth / (across * font)));
    canvas.setAttribute("width", Math.floor(across * font * stretch));

    const points = [];
    let left = 0;
    columns.forEach((members, place) => {
      const middle = (i) => causes[i][2].reduce((sum, each) => sum + points[each][1], 0) / causes[i][2].length || Infinity;
      members.sort((a, b) => middle(a) - middle(b) || a - b);
      members.forEach((i, row) => (points[i] = [(left + widths[place] / 2) * font * stretch, ((row + 0.5) * height) / members.length]));
      left += widths[place];
    });
    const half = (i) => (0.3 * texts[i].length + 0.3) * font;
    const edges = draw(canvas, "g");
    causes.forEach(([, own, antecedents, isLearnt], i) => {
      const [x, y] = points[i];
      for (const each of antecedents) draw(edges, "path", { d: `M${points[each][0] + half(each)} ${points[each][1]}L${x - half(i) - 4} ${y}` });
      if (antecedents.length) draw(edges, "polygon", { points: `${x - half(i)},${y} ${x - half(i) - 6},${y - 4} ${x - half(i) - 6},${y + 4}` });
      const kind = i === causes.length - 1 ? "conflict" : own < level ? "earlier" : antecedents.length ? "implied" : "decided";
      const group = draw(canvas, "g", { class: `cause ${kind}${isLearnt ? " learnt" : ""}`, transform: `translate(${x} ${y})`, "font-size": font });
      draw(group, "rect", { x: -half(i), y: -0.7 * font, width: 2 * half(i), height: 1.4 * font, rx: 0.3 * font });
      draw(group, "text", {}, texts[i]);
    });
  }
}
