// Plays the runs together. A moment is a list with the step that each run is at.

const MANY_PARTS = 40; // with more in one step, the page offers rounds

/** Every run takes one step at each moment, so the run with the fewest steps ends first. */
function race(panels) {
  const length = Math.max(1, ...panels.map(({ steps }) => steps.length));
  return Array.from({ length }, (_, time) => panels.map(({ steps }) => Math.min(time, steps.length - 1)));
}

/** Every run is at the same place in the tree. Null unless all take variables and values in the same order. */
function level(panels) {
  const variables = [];
  const place = (step) => [...pathTo(step).slice(1).map(({ choice }) => choice[1]), ...(step.kind === "backtrack" ? [Infinity] : [])];
  function order(a, b) {
    const i = a.findIndex((value, depth) => value !== b[depth]);
    return i < 0 || i >= b.length ? a.length - b.length : a[i] - b[i];
  }
  const alike = (step) => {
    const [variable, low, high] = step.choice ?? [];
    return !step.choice || (low === high && (variables[pathTo(step).length] ??= variable) === variable);
  };
  if (!panels.every(({ run, steps }) => run.algorithm === "backtracking" && steps.every(alike))) return null;
  const places = panels.map(({ steps }) => steps.map(place));
  const rising = (run) => run.length && run.every((here, i) => !i || order(run[i - 1], here) < 0);
  if (!places.every(rising)) return null;

  const moments = [panels.map(() => 0)];
  for (;;) {
    const now = moments.at(-1);
    const next = now.map((index, run) => places[run][index + 1]);
    const [first] = next.filter(Boolean).sort(order);
    if (!first) return moments;
    moments.push(now.map((index, run) => index + Number(Boolean(next[run]) && order(next[run], first) === 0)));
  }
}

/** The panes that are open at first. Several runs have room for little more than their trees. */
function firstPanes(runs) {
  const panes = new Set(["board", "tree", "chart", ...(data.board ? [] : ["domains"])]);
  const isSat = runs.every(({ algorithm }) => algorithm === "cdcl" || algorithm === "dpll");
  if (runs.length <= 2 && isSat) panes.add("learning");
  if (runs.every(({ steps }) => steps.length === 1)) panes.delete("tree");
  if (runs.length === 2 && !data.board && !isSat) panes.add("reasons");
  if (runs.length > 1) return panes;
  if (!data.board) panes.add("schedule").add(isSat ? "reasons" : "graph");
  if (!data.board || runs[0].algorithm === "min-conflicts") panes.add("reasons");
  return panes;
}

class Player {
  constructor(runs) {
    this.panels = runs.map((run, i) => new Panel(run, (step) => this.jump(this.timeOf(i, step))));
    this.race = race(this.panels);
    this.level = runs.length > 1 ? level(this.panels) : null;
    // Level runs have searched the same part of the tree, so their counters can be compared at every moment.
    this.moments = this.level ?? this.race;
    Object.assign(this, { timer: null, time: 0, done: WHOLE, byParts: false, byRounds: false, panes: firstPanes(runs) });
  }

  arrange() {
    for (const panel of this.panels) panel.arrange(this.panes);
    for (const button of control("panes").children) {
      button.hidden = !this.panels.some(({ panes }) => panes.has(button.dataset.pane)) || (button.dataset.pane === "domains" && !data.board);
      button.setAttribute("aria-pressed", this.panes.has(button.dataset.pane));
    }
    this.show(this.time, this.done);
  }

  timeOf(run, step) {
    return this.moments.findIndex((moment) => moment[run] === step);
  }

  waits(run, time) {
    return this.moments[time - 1]?.[run] === this.moments[time][run];
  }

  /** The most parts, or rounds, that a step of this moment has. */
  partsAt(time) {
    const count = (step) => (!step?.parts.length ? 0 : (this.byRounds ? roundEnds(step) : step.parts).length);
    const counts = this.panels.map(({ steps }, run) => (this.waits(run, time) ? 0 : count(steps[this.moments[time][run]])));
    return this.byParts ? Math.max(...counts) : 0;
  }

  get atEnd() {
    return this.time === this.moments.length - 1 && this.done === WHOLE;
  }

  show(time, done = WHOLE) {
    this.time = Math.max(0, Math.min(time, this.moments.length - 1));
    const parts = this.partsAt(this.time);
    this.done = parts && done <= parts ? done : WHOLE;
    this.panels.forEach((panel, run) => panel.show(this.moments[this.time][run], this.done, this.waits(run, this.time), this.byRounds));
    Object.assign(control("slider"), { max: this.moments.length - 1, value: this.time });
  }

  /** With small steps on, a step shows its choice, then each part, and then the whole. */
  forward(stride = 1) {
    let { time, done } = this;
    for (let i = 0; i < stride; i++) {
      if (done < this.partsAt(time)) done++;
      else if (done !== WHOLE) done = WHOLE;
      else if (time < this.moments.length - 1) done = this.partsAt(++time) ? 0 : WHOLE;
    }
    this.show(time, done);
  }

  back() {
    const done = Math.min(this.done - 1, this.partsAt(this.time) || -1);
    if (done >= 0 || this.time > 0) this.show(this.time - (done < 0), done < 0 ? WHOLE : done);
  }

  jump(time, done) {
    this.pause();
    this.show(time, done);
  }

  nextSolution() {
    const solves = (moment, time) => moment.some((index, run) => this.panels[run].steps[index]?.kind === "solution" && !this.waits(run, time));
    const time = this.moments.findIndex((moment, time) => time > this.time - (this.done !== WHOLE) && solves(moment, time));
    this.jump(time < 0 ? Infinity : time);
  }

  /** The run that is furthest on stays at its step. Switching back at once returns to the same moment. */
  keepLevel(wanted) {
    const { moments, time, switched } = this;
    const furthest = moments[time].indexOf(Math.max(...moments[time]));
    this.moments = wanted ? this.level : this.race;
    this.show(switched?.to === time ? switched.from : this.timeOf(furthest, moments[time][furthest]));
    this.switched = { from: time, to: this.time };
  }

  stepByParts(wanted, byRounds = false) {
    this.byParts = wanted;
    this.byRounds = control("rounds").checked = wanted && byRounds;
    control("parts").checked = wanted && !byRounds;
    if (wanted) this.panes.add("reasons");
    this.done = 0;
    this.arrange();
  }

  play() {
    this.pause();
    if (this.atEnd) this.show(0, 0);
    const speed = Number(control("speed").value);
    const stride = Math.ceil(speed / 30); // no more than 30 pictures a second
    this.timer = setInterval(() => {
      this.forward(stride);
      if (this.atEnd) this.pause();
    }, (1000 * stride) / speed);
    control("play").textContent = "Pause";
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    control("play").textContent = "Play";
  }
}

document.querySelector("main").dataset.runs = data.runs.length;
const player = new Player(data.runs);
const partNames = [...new Set(data.runs.map(({ partName }) => partName).filter(Boolean))];
control("parts-label").hidden = !partNames.length;
control("parts-label").lastElementChild.textContent = partNames.length > 1 ? "Small steps" : partNames[0];
const mostParts = player.panels.reduce((most, { steps }) => steps.reduce((most, { parts }) => Math.max(most, parts.length), most), 0);
const hasRounds = mostParts > MANY_PARTS && data.runs.every(({ algorithm }) => algorithm === "backtracking");
control("rounds-label").hidden = !hasRounds;
control("level-label").hidden = !player.level;
control("level").checked = Boolean(player.level);

const topics = new Set([data.board ? "board" : "values", ...data.runs.map(({ algorithm }) => algorithm)]);
if (data.runs.some(({ algorithm }) => algorithm !== "min-conflicts")) topics.add("search");
if (data.lanes.length) topics.add("tasks");
if (player.panels.some(({ steps }) => steps.some(({ jumped }) => jumped))) topics.add("jumps");
for (const item of document.querySelectorAll(".legend li")) item.hidden = !item.dataset.for.split(" ").every((topic) => topics.has(topic));

// If inference alone settles the model, its small steps are all that there is to watch.
player.stepByParts(partNames.length > 0 && player.moments.length === 1 && player.panels.some(({ steps }) => steps[0]?.parts.length), hasRounds);

function changeSpeed(by) {
  const speed = control("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
  if (player.timer) player.play();
}

const actions = {
  first: () => player.jump(0, 0),
  back: () => (player.pause(), player.back()),
  play: () => (player.timer ? player.pause() : player.play()),
  step: () => (player.pause(), player.forward()),
  solution: () => player.nextSolution(),
};
// A presenter's remote sends Page Up and Page Down.
const keys = {
  Home: actions.first, End: () => player.jump(Infinity), " ": actions.play, s: actions.solution,
  ArrowLeft: actions.back, PageUp: actions.back, ArrowRight: actions.step, PageDown: actions.step,
  "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1),
  l: () => player.level && control("level").click(),
  o: () => hasRounds && control("rounds").click(),
  r: () => partNames.length && control("parts").click(),
};

for (const [id, action] of Object.entries(actions)) control(id).onclick = action;
control("slider").oninput = (event) => player.jump(Number(event.target.value));
control("speed").onchange = () => changeSpeed(0);
control("level").onchange = (event) => player.keepLevel(event.target.checked);
control("parts").onchange = (event) => player.stepByParts(event.target.checked);
control("rounds").onchange = (event) => player.stepByParts(event.target.checked, true);
control("panes").onclick = ({ target: { dataset: { pane } } }) => {
  if (pane && !player.panes.delete(pane)) player.panes.add(pane);
  player.arrange();
};
// A control loses the focus after a click, so that the space key always plays or pauses.
document.onclick = ({ target, detail }) => detail && target.matches("button, input") && target.blur();
document.onkeydown = (event) => {
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const presses = event.key === " " && event.target.matches("button, [type=checkbox]");
  if (!action || presses || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

/** The style sheet fits the pictures between the header and the controls, so it needs the height of both. */
function refit() {
  document.body.style.setProperty("--header", `${document.querySelector("main").offsetTop}px`);
  document.body.style.setProperty("--controls", `${document.querySelector("nav").offsetHeight}px`);
  player.show(player.time, player.done);
}
refit();
// Drawing can change the size of a box, and an observer may not do that at once.
const sizes = new ResizeObserver(() => requestAnimationFrame(refit));
for (const box of document.querySelectorAll(".picture > *, .panes > *")) sizes.observe(box, { box: "border-box" });
