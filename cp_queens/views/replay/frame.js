// Reads the data, and works out what is known at one moment. A variable is its index, and a value its place in the domain.

const data = JSON.parse(document.getElementById("data").textContent);
const control = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const remSize = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
const LISTS = ["assigned", "placed", "forced", "ruledOut", "removed", "parts", "emptied", "emptiedSquares", "conflictSet", "scores", "clashes", "notes", "causes"];
const WHOLE = Infinity; // a step with all its parts

function draw(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** Names such as `x[Ann, 3]` often differ only at the end, so the middle is left out. */
const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 5)}…${text.slice(-4)}` : text);

/** Say how high a picture must be, so that it can be read. On a phone its box grows to that, and elsewhere it scrolls. */
function demand(box, height) {
  box.style.setProperty("--needs", `${Math.ceil(height)}px`);
}

/** Empty a picture, and give it the size of its box, or the height that it needs if that is more. */
function clear(canvas, needs = 0) {
  const box = canvas.parentElement;
  demand(box, needs);
  const height = Math.max(box.clientHeight, Math.floor(needs));
  canvas.replaceChildren();
  canvas.setAttribute("height", height);
  canvas.setAttribute("width", box.clientWidth);
  return [box.clientWidth, height];
}

/** The colour that a label names, such as "red"; otherwise null. */
function colourOf(variable, value) {
  const label = data.variables[variable].values[value].toLowerCase();
  const special = /^(inherit|initial|unset|revert|transparent|currentcolor)$/;
  return /^[a-z]+$/.test(label) && !special.test(label) && CSS.supports("color", label) ? label : null;
}

/** The node that a backjump starts from: the conflict, or the last value of the variable that ran out of values. */
function jumpStart(step, before) {
  if (step.isNode) return before.parent; // in SAT, the step before learns the clause
  return before.jumpedFrom ?? (before.isNode ? before : (before.parent.lastChild ?? before.parent));
}

function readSteps(rows) {
  const steps = [];
  for (const [parent, counters, ...places] of rows) {
    const step = { number: steps.length, parent: steps[parent], counters };
    data.fields.forEach((field, i) => (step[field] = data.table[places[i] ?? 0] ?? (LISTS.includes(field) ? [] : null)));
    const before = steps.at(-1);
    step.style = step.kind.replace(" ", "-");
    step.isNode = step.kind !== "backtrack" && step.kind !== "learn";
    step.best = step.objective ?? before?.best;
    if (step.jumped) step.jumpedFrom = jumpStart(step, before);
    if (step.isNode && step.parent) step.parent.lastChild = step;
    steps.push(step);
  }
  return steps;
}

function readPart(place) {
  const [sentence, removals, link, fails, matters, pieces, fixed, cause, waiting, queue, waitingLinks, arc] = data.table[place];
  const list = (i) => data.table[i] ?? [];
  return { sentence: data.table[sentence], removals, link, fails, matters, pieces, fixed, cause, arc, waiting: list(waiting), waitingLinks: list(waitingLinks), queue: queue === null ? null : list(queue) };
}

function readReason([why, link, variables, squares]) {
  return { why, link, variables, squares };
}

/** How many parts are done at the end of each round. A round revises for the variables that the round before it changed. */
function roundEnds(step) {
  if (step.roundEnds) return step.roundEnds;
  const [parts, ends] = [step.parts.map(readPart), []];
  let queued = new Set();
  parts.forEach(({ cause }, i) => {
    if (!i || cause === parts[i - 1].cause || queued.delete(cause)) return;
    ends.push(i);
    queued = new Set(parts[i - 1].queue?.filter((variable) => variable !== cause));
  });
  return (step.roundEnds = [...ends, parts.length]);
}

/** The nodes from the root to a step. A backtrack happens at the node that it is about to leave. */
function pathTo(step) {
  const path = [];
  for (let node = step.isNode ? step : step.parent; node; node = node.parent) path.push(node);
  return path.reverse();
}

/** One moment of one run: a step, of whose parts the first `done` have happened. Those after `since` are new. */
class Frame {
  constructor(run, step, done, since = done - 1) {
    const all = step.parts.map(readPart);
    Object.assign(this, { run, step, path: pathTo(step), whole: done > all.length || !all.length });
    this.parts = this.whole ? all : all.slice(0, done);
    this.part = this.whole ? null : this.parts.at(-1);
    this.latest = this.whole ? [] : this.parts.slice(Math.max(0, since));
    this.next = all[0];
    this.fails = this.whole ? step.kind === "dead end" : Boolean(this.part?.fails);
    // Inference stops at the first conflict, so it has not looked at everything that is still there.
    this.stoppedEarly = run.looksAhead && (this.fails || (step.kind === "learn" && step.parent.kind === "dead end"));
    this.clashes = step.clashes.map((place) => data.table[place]).map(([link, variables, squares, sentence]) => ({ link, variables, squares, sentence }));
    this.assigned = new Map();
    this.lost = new Map();
    this.squares = new Map();
    this.fresh = [];
    if (run.algorithm === "min-conflicts") this.move();
    else for (const node of this.path) this.apply(node, node === step ? this.parts : null);
  }

  move() {
    for (const step of this.path) for (const [variable, value] of step.assigned) this.assigned.set(variable, { value, step });
    for (const [square, kind] of this.step.placed) this.squares.set(square, { state: "placed", kind, step: this.step });
  }

  /** `parts` is null for an earlier step, all of which has happened. */
  apply(step, parts) {
    const { squares } = this;
    const partly = parts && !this.whole;
    const pending = partly ? step.parts.slice(parts.length).map(readPart) : [];
    const count = pending.reduce((left, part) => left - part.removals, step.removed.length);
    const implied = this.run.algorithm === "backtracking" ? [] : (parts ?? step.parts.map(readPart)).flatMap((part) => part.fixed);
    for (const [variable, value] of [...step.assigned, ...implied]) this.assigned.set(variable, { value, step });
    for (const square of step.ruledOut) if (!squares.has(square)) squares.set(square, { state: "ruledOut", step });
    for (const [square, kind] of partly ? parts.flatMap((part) => part.pieces) : step.forced) {
      if (squares.get(square)?.state !== "placed") squares.set(square, { state: "forced", kind, step });
    }
    for (const [square, kind] of step.placed) squares.set(square, { state: "placed", kind, step });
    const firstFresh = !parts ? count : this.part ? this.latest.reduce((left, part) => left - part.removals, count) : 0;
    step.removed.slice(0, count).forEach(([variable, value, reason, closed], i) => {
      const removal = { state: "removed", step, fresh: i >= firstFresh, variable, reason: readReason(data.table[reason]) };
      this.lose(variable, value, removal);
      for (const square of closed) squares.set(square, { ...removal, kind: squares.get(square)?.kind }); // a forced piece can lose its square
      if (removal.fresh) this.fresh.push(removal);
    });
    if (!step.choice) return;
    const [variable, low, high] = step.choice;
    data.variables[variable].values.forEach((_, value) => {
      if ((value < low || value > high) && !this.lost.get(variable)?.has(value)) this.lose(variable, value, { state: "ruledOut", step });
    });
  }

  lose(variable, value, fact) {
    if (!this.lost.has(variable)) this.lost.set(variable, new Map());
    this.lost.get(variable).set(value, fact);
  }

  /** The values that a variable still has. */
  left(variable) {
    if (this.run.algorithm === "min-conflicts") return [this.assigned.get(variable).value];
    return [...data.variables[variable].values.keys()].filter((value) => !this.lost.get(variable)?.has(value));
  }

  /** Whether inference, and no choice, has given a variable its value. */
  isForced(variable) {
    const known = this.assigned.get(variable);
    if (known) return !known.step.assigned.some(([each]) => each === variable);
    return this.lost.get(variable)?.size === data.variables[variable].values.length - 1;
  }

  /** The constraints at work, those that fail, and the variables that are to blame or that suffer. */
  get focus() {
    const { step, part, fresh } = this;
    const conflict = this.fails && step.conflict ? readReason(step.conflict) : null;
    const reasons = conflict ? [conflict] : part ? fresh.map(({ reason }) => reason) : [];
    return (this.known ??= {
      lit: new Set(part ? this.latest.filter((each) => each === part || each.matters).map(({ link }) => link) : fresh.map(({ reason }) => reason.link)),
      broken: new Set([conflict?.link, ...this.clashes.map(({ link }) => link)]),
      blamed: new Set([...step.conflictSet, ...reasons.flatMap(({ variables }) => variables)]),
      failing: new Set([...(this.fails || (this.whole && !step.jumped) ? step.emptied : []), ...this.clashes.flatMap(({ variables }) => variables)]),
      current: step.choice?.[0] ?? (step.parent ? step.assigned[0]?.[0] : null),
    });
  }
}

const when = (step) => (step.parent ? `at step ${step.number}` : "before any choice");

/** Values by name, with a run of numbers as `3..7`. */
function valuesText(variable, values) {
  const { values: numbers, squares: names = numbers, labelled } = data.variables[variable];
  const runs = [];
  for (const value of values) {
    const follows = !labelled && runs.length && BigInt(numbers[value]) - BigInt(numbers[runs.at(-1).at(-1)]) === 1n;
    if (follows) runs.at(-1).push(value);
    else runs.push([value]);
  }
  return runs.flatMap((run) => (run.length > 2 ? `${names[run[0]]}..${names[run.at(-1)]}` : run.map((value) => names[value]))).join(", ");
}
