// Plays the runs together. A moment is a list with the step that each run is at.

const data = JSON.parse(document.getElementById("data").textContent);
const control = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

function readStep(row, index, steps) {
  const [kind, parent, variable, value, label, sentence, counters, placed, forced, ruledOut, removed, emptied, attackers, shown = value] = row;
  const text = (i) => data.texts[i];
  return {
    number: index, parent: steps[parent], value, shown, counters, placed, forced, ruledOut, emptied, attackers,
    kind: text(kind), style: text(kind).replace(" ", "-"), variable: text(variable), label: text(label), sentence: text(sentence),
    removed: removed.map(([square, why, culprits]) => ({ square, why: text(why), culprits })),
  };
}

/** The nodes from the root to a step. A backtrack happens at the node that it is about to leave. */
function pathTo(step) {
  const path = [];
  for (let node = step.kind === "backtrack" ? step.parent : step; node; node = node.parent) path.push(node);
  return path.reverse();
}

class Panel {
  constructor(run, goTo) {
    this.steps = [];
    run.steps.forEach((row, index) => this.steps.push(readStep(row, index, this.steps)));
    growTree(this.steps);
    const section = control("panel").content.firstElementChild.cloneNode(true);
    document.querySelector("main").append(section);
    this.part = (name) => section.querySelector(`.${name}`);
    this.part("title").textContent = run.title;
    this.part("summary").textContent = run.summary;
    this.part("summary").classList.toggle("cut", !run.complete);
    this.views = [
      new BoardView(this.part("board"), data.board, control("tip")),
      new TreeView(this.part("tree"), this.steps, goTo),
    ];
  }

  show(index, waiting) {
    const step = this.steps[index];
    if (!step) return; // the run was cut before its first step
    const last = this.steps.length - 1;
    const skips = waiting && index < last;
    this.part("progress").textContent = `step ${number(index)} of ${number(last)}`;
    this.part("sentence").textContent = skips ? "This run skips that step, and waits." : step.sentence;
    this.part("sentence").className = `sentence ${skips ? "waiting" : step.style}`;
    this.part("counters").querySelectorAll("dd").forEach((cell, i) => (cell.textContent = number(step.counters[i])));
    for (const view of this.views) view.show(pathTo(step), step);
  }
}

/** Every run takes one step at each moment, so the run with the fewest steps ends first. */
function race(panels) {
  const length = Math.max(1, ...panels.map(({ steps }) => steps.length));
  return Array.from({ length }, (_, time) => panels.map(({ steps }) => Math.min(time, steps.length - 1)));
}

/** Every run is at the same place in the tree. Null unless all take variables and values in the same order. */
function level(panels) {
  const variables = [];
  const place = (step) => [...pathTo(step).slice(1).map(({ value }) => value), ...(step.kind === "backtrack" ? [Infinity] : [])];
  function order(a, b) {
    const i = a.findIndex((value, depth) => value !== b[depth]);
    return i < 0 || i >= b.length ? a.length - b.length : a[i] - b[i];
  }
  const places = panels.map(({ steps }) => steps.map(place));
  const alike = ({ variable, value, depth }) => !variable || (value !== null && (variables[depth] ??= variable) === variable);
  const rising = (run) => run.length && run.every((here, i) => !i || order(run[i - 1], here) < 0);
  if (!panels.every(({ steps }) => steps.every(alike)) || !places.every(rising)) return null;

  const moments = [panels.map(() => 0)];
  for (;;) {
    const now = moments.at(-1);
    const next = now.map((index, run) => places[run][index + 1]);
    const [first] = next.filter(Boolean).sort(order);
    if (!first) return moments;
    moments.push(now.map((index, run) => index + Number(Boolean(next[run]) && order(next[run], first) === 0)));
  }
}

class Player {
  constructor(runs) {
    this.panels = runs.map((run, i) => new Panel(run, (step) => this.jump(this.timeOf(i, step))));
    this.race = this.moments = race(this.panels);
    this.level = runs.length > 1 ? level(this.panels) : null;
    this.timer = null;
    this.show(0);
  }

  timeOf(run, step) {
    return this.moments.findIndex((moment) => moment[run] === step);
  }

  show(time) {
    this.time = Math.max(0, Math.min(time, this.moments.length - 1));
    const [before, now] = [this.moments[this.time - 1], this.moments[this.time]];
    this.panels.forEach((panel, run) => panel.show(now[run], before?.[run] === now[run]));
    Object.assign(control("slider"), { max: this.moments.length - 1, value: this.time });
  }

  jump(time) {
    this.pause();
    this.show(time);
  }

  nextSolution() {
    const solves = (moment, time) =>
      moment.some((index, run) => this.panels[run].steps[index]?.kind === "solution" && this.moments[time - 1][run] !== index);
    const time = this.moments.findIndex((moment, time) => time > this.time && solves(moment, time));
    this.jump(time < 0 ? Infinity : time);
  }

  keepLevel(wanted) {
    const [step] = this.moments[this.time];
    this.moments = wanted ? this.level : this.race;
    this.show(this.timeOf(0, step));
  }

  play() {
    this.pause();
    if (this.time === this.moments.length - 1) this.show(0);
    const speed = Number(control("speed").value);
    const stride = Math.ceil(speed / 30); // no more than 30 pictures a second
    this.timer = setInterval(() => {
      this.show(this.time + stride);
      if (this.time === this.moments.length - 1) this.pause();
    }, (1000 * stride) / speed);
    control("play").textContent = "Pause";
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    control("play").textContent = "Play";
  }
}

document.querySelector("main").dataset.across = data.runs.length === 4 ? 2 : Math.min(data.runs.length, 3);
const player = new Player(data.runs);

function changeSpeed(by) {
  const speed = control("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
  if (player.timer) player.play();
}

const actions = {
  first: () => player.jump(0),
  back: () => player.jump(player.time - 1),
  play: () => (player.timer ? player.pause() : player.play()),
  step: () => player.jump(player.time + 1),
  solution: () => player.nextSolution(),
};
// A presenter's remote sends Page Up and Page Down.
const keys = {
  Home: actions.first, End: () => player.jump(Infinity), " ": actions.play, s: actions.solution,
  ArrowLeft: actions.back, PageUp: actions.back, ArrowRight: actions.step, PageDown: actions.step,
  "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1),
  l: () => player.level && control("level").click(),
};

for (const [id, action] of Object.entries(actions)) control(id).onclick = action;
control("slider").oninput = (event) => player.jump(Number(event.target.value));
control("speed").onchange = () => changeSpeed(0);
control("level").onchange = (event) => player.keepLevel(event.target.checked);
control("level-label").hidden = !player.level;
// A control loses the focus after a click, so that the space key always plays or pauses.
document.querySelector("nav").onclick = ({ target, detail }) => detail && target.matches("button, input") && target.blur();
document.onkeydown = (event) => {
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const presses = event.key === " " && event.target.matches("button, select, [type=checkbox]");
  if (!action || presses || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
new ResizeObserver(() => player.show(player.time)).observe(document.querySelector("main"));
