// What happened within a step, in words: each revision or unit propagation, and the queue.

const MAX_LINES = 400;

const nameOf = (variable) => data.variables[variable].name;

/** To revise the arc (X, Y) is to remove the values of X that have no support in Y. */
const arcName = (arc) => `(${arc.map(nameOf).join(", ")})`;

/** The arcs (X, Y) that a change to Y puts in the queue. */
function arcsTo(y, links) {
  const pairs = links.map((link) => data.links[link]?.variables ?? []).filter((ends) => ends.length === 2 && ends.includes(y));
  return [...new Set(pairs.map((ends) => arcName([ends.find((x) => x !== y), y])))];
}

class ReasonsView {
  constructor(element) {
    [this.list, this.queue] = element.children;
  }

  show({ run, step, parts, latest, part, next, whole, clashes }) {
    const { list, queue } = this;
    const shown = whole || latest.length > 1 ? (whole ? parts : latest).filter(({ matters }) => matters) : parts;
    const lines = [...step.notes.map((sentence) => ({ sentence })), ...clashes.map(({ sentence }) => ({ sentence, fails: true })), ...shown];
    list.replaceChildren();
    if (lines.length > MAX_LINES) draw(list, "li", { class: "idle" }, `The last ${MAX_LINES} of ${number(lines.length)}:`);
    for (const line of lines.slice(-MAX_LINES)) {
      draw(list, "li", { class: [line.fails && "fails", line === part && "now", line.matters === 0 && "idle"].filter(Boolean).join(" ") }, line.sentence);
    }
    const idle = (latest.length > 1 ? latest : parts).length - shown.length;
    if (idle) draw(list, "li", { class: "idle" }, `Not listed: ${number(idle)} that ${idle === 1 ? "changes" : "change"} no domain.`);
    if (!list.children.length) draw(list, "li", { class: "idle" }, whole ? "This step has no inference." : "Inference has not begun.");

    // Before the first revision, its own constraint is still waiting.
    const { cause = null, waiting = [], waitingLinks = [], queue: variables = null, link } = part ?? (whole ? {} : next);
    const isFirst = !part && cause !== null;
    queue.replaceChildren();
    if (variables && run.hasArcs) {
      if (part?.arc.length) this.row("Arc", [arcName(part.arc)]);
      const later = part ? variables.flatMap((variable) => arcsTo(variable, [...data.links.keys()])) : [];
      if (part || isFirst) this.row("Queue of arcs", [...(cause === null ? [] : arcsTo(cause, [...(isFirst ? [link] : []), ...waitingLinks])), ...later]);
    } else {
      const constraints = [...(isFirst ? [data.links[link]?.name ?? "the objective"] : []), ...waiting];
      if (constraints.length) this.row(`Next, for ${nameOf(cause)}`, constraints);
      if (variables && part) this.row("Queue", variables.map(nameOf));
    }
    list.scrollTop = whole && !parts.at(-1)?.fails ? 0 : list.scrollHeight;
  }

  row(title, names) {
    const row = draw(this.queue, "p");
    draw(row, "b", {}, `${title}:`);
    for (const name of names.slice(0, 12)) draw(row, "span", {}, name);
    row.append(names.length > 12 ? `and ${names.length - 12} more` : names.length ? "" : "empty");
  }
}
