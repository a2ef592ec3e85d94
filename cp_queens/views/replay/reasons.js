// What happened within a step, in words: each revision or unit propagation, and the queue.

const MAX_LINES = 400;

class ReasonsView {
  constructor(element) {
    [this.list, this.queue] = element.children;
  }

  show({ step, parts, part, next, whole, clashes }) {
    const { list, queue } = this;
    const shown = whole ? parts.filter(({ matters }) => matters) : parts;
    const lines = [...step.notes.map((sentence) => ({ sentence })), ...clashes.map(({ sentence }) => ({ sentence, fails: true })), ...shown];
    list.replaceChildren();
    if (lines.length > MAX_LINES) draw(list, "li", { class: "idle" }, `The last ${MAX_LINES} of ${number(lines.length)}:`);
    for (const line of lines.slice(-MAX_LINES)) {
      draw(list, "li", { class: [line.fails && "fails", line === part && "now", line.matters === 0 && "idle"].filter(Boolean).join(" ") }, line.sentence);
    }
    const idle = parts.length - shown.length;
    if (idle) draw(list, "li", { class: "idle" }, `Not listed: ${number(idle)} that ${idle === 1 ? "changes" : "change"} no domain.`);
    if (!list.children.length) draw(list, "li", { class: "idle" }, whole ? "This step has no inference." : "Inference has not begun.");

    // Before the first revision, its own constraint is still waiting.
    const { cause = null, waiting = [], queue: variables = null, link } = part ?? (whole ? {} : next);
    const constraints = [...(part || cause === null ? [] : [data.links[link]?.name ?? "the objective"]), ...waiting];
    queue.replaceChildren();
    if (constraints.length) this.row(`Next, for ${data.variables[cause].name}`, constraints);
    if (variables && part) this.row("Queue", variables.map((variable) => data.variables[variable].name));
    list.scrollTop = whole && !parts.at(-1)?.fails ? 0 : list.scrollHeight;
  }

  row(title, names) {
    const row = draw(this.queue, "p");
    draw(row, "b", {}, `${title}:`);
    for (const name of names.slice(0, 12)) draw(row, "span", {}, name);
    row.append(names.length > 12 ? `and ${names.length - 12} more` : names.length ? "" : "empty");
  }
}
