// One run: its pictures, its counters and its sentence.

const STOPPED_EARLY = { backtracking: " Inference stops here, and checks nothing more.", sat: " Propagation stops here." };
const MAX_PART_LETTERS = 150;
const PICTURES = ["board", "domains", "schedule", "graph"]; // the panes that show values
const WAITS = "This run skips that step, and waits.";

/** The panes that a run has, each with the class that draws it. */
function panesOf({ algorithm }) {
  return Object.entries({
    board: data.board && BoardView,
    domains: DomainsView,
    schedule: data.lanes.length && ScheduleView,
    reasons: ReasonsView,
    graph: GraphView,
    learning: (algorithm === "cdcl" || algorithm === "dpll") && LearningView,
    [algorithm === "min-conflicts" ? "chart" : "tree"]: algorithm === "min-conflicts" ? ChartView : TreeView,
  }).filter(([, View]) => View);
}

class Panel {
  constructor(run, goTo) {
    Object.assign(this, { run, goTo, steps: readSteps(run.steps), panes: new Map(panesOf(run)), views: {} });
    const section = (this.section = control("panel").content.firstElementChild.cloneNode(true));
    document.querySelector("main").append(section);
    this.part = (name) => section.querySelector(`.${name}`);
    this.part("title").textContent = run.title;
    this.part("summary").textContent = run.summary;
    this.part("summary").classList.toggle("cut", run.cut);
    // The sentence gets the room of the run's longest, so nothing jumps from step to step. A very long part scrolls.
    const ofParts = this.steps.slice(0, 50).flatMap(({ parts }) => parts.map((place) => readPart(place).sentence.slice(0, MAX_PART_LETTERS)));
    const sentences = [...this.steps.map((step) => this.sentence(step)), ...ofParts];
    this.part("longest").textContent = sentences.reduce((most, each) => (each.length > most.length ? each : most), WAITS);

    const last = this.steps.at(-1);
    const totals = run.counters.map((name, i) => [name, number(last.counters[i])]);
    if (run.optimises && last) totals.push(["best", null], ...(run.algorithm === "backtracking" ? [[data.bound, null]] : []));
    this.counters = totals.map(([name, total]) => {
      const counter = draw(this.part("counters"), "div", { "data-counter": name });
      const [value] = [draw(counter, "dd"), draw(counter, "dt", {}, name === data.bound ? `${name} in this branch` : name)];
      value.style.minWidth = `${(total ?? "").length}ch`;
      const rises = total && !(run.algorithm === "min-conflicts" && name === "conflicts");
      if (data.runs.length > 1 && rises) draw(counter, "small", {}, `of ${total}`);
      return value;
    });
  }

  /** Whether this step ends the proof that a solution is the best. */
  endsAtOptimum(step) {
    return this.run.optimalStep !== null && step === this.steps.at(-1);
  }

  sentence(step) {
    const { looksAhead, algorithm } = this.run;
    if (this.endsAtOptimum(step)) return `${step.sentence} The picture shows that solution.`;
    return step.sentence + (step.kind === "dead end" && looksAhead ? (STOPPED_EARLY[algorithm] ?? STOPPED_EARLY.sat) : "");
  }

  /** Show these panes, and hide the others. */
  arrange(wanted) {
    for (const element of this.section.querySelectorAll(".picture > *, .panes > *")) {
      const name = element.classList[0];
      element.hidden = !this.panes.has(name) || !wanted.has(name);
      if (!element.hidden) this.views[name] ??= new (this.panes.get(name))(element, this.steps, this.goTo);
    }
    this.part("panes").dataset.count = this.part("panes").querySelectorAll(":scope > :not([hidden])").length;
  }

  /** What happened in the latest parts. `round` is 0 unless the page goes by rounds. */
  partSentence({ latest, part, step }, round) {
    if (latest.length < 2) return part ? `${round ? `Round ${round}: ` : ""}${part.sentence}` : step.opening;
    const removed = latest.reduce((sum, { removals }) => sum + removals, 0);
    return `Round ${round}: ${number(latest.length)} revisions remove ${number(removed)} value${removed === 1 ? "" : "s"}.${part.fails ? ` ${part.sentence}` : ""}`;
  }

  /** `done` counts parts, or else rounds. */
  show(index, done, waiting, byRounds) {
    const step = this.steps[index];
    if (!step) return; // the run was cut before its first step
    const partsBy = (count) => (byRounds && count > 0 ? (roundEnds(step)[count - 1] ?? WHOLE) : count);
    const frame = new Frame(this.run, step, waiting ? WHOLE : partsBy(done), partsBy(done - 1));
    const last = this.steps.length - 1;
    const skips = waiting && index < last;
    const within = frame.whole ? "" : byRounds ? `, round ${done} of ${roundEnds(step).length}` : `, part ${frame.parts.length} of ${step.parts.length}`;
    const style = frame.whole ? step.style : frame.fails ? "dead-end" : "part";
    this.part("progress").textContent = `step ${number(index)} of ${number(last)}${within}`;
    this.part("sentence").textContent = skips ? WAITS : frame.whole ? this.sentence(step) : this.partSentence(frame, byRounds ? done : 0);
    this.part("sentence").className = `sentence ${skips ? "waiting" : style}`;
    // The counters move when a step is whole.
    const counted = frame.whole ? step : this.steps[index - 1];
    const values = [...step.counters.map((_, i) => number(counted?.counters[i] ?? 0)), counted?.best, frame.whole ? (step.isNode ? step : step.parent).bound : step.parent?.bound];
    this.counters.forEach((cell, i) => (cell.textContent = values[i] ?? "–"));
    const optimum = frame.whole && this.endsAtOptimum(step) ? new Frame(this.run, this.steps[this.run.optimalStep], WHOLE) : null;
    if (this.run.optimises) this.nameBest(Boolean(optimum));
    for (const [name, view] of Object.entries(this.views)) if (this.part(name).clientWidth) view.show(optimum && PICTURES.includes(name) ? optimum : frame);
  }

  /** At the end of the proof, the best is the optimum, and no branch is left to have a bound. */
  nameBest(isOptimum) {
    const counter = (name) => this.part("counters").querySelector(`[data-counter="${name}"]`);
    counter("best").querySelector("dt").textContent = isOptimum ? "optimum" : "best";
    if (counter(data.bound)) counter(data.bound).style.visibility = isOptimum ? "hidden" : "";
  }
}
