// For each machine, when its tasks can run. A task is solid where it must be running, whichever start it gets.

class ScheduleView {
  constructor(element) {
    this.canvas = element.querySelector("svg");
    this.tasks = data.lanes.flatMap(({ tasks }) => tasks);
    const time = (variable, place) => Number(data.variables[variable].values.at(place));
    this.first = Math.min(...this.tasks.map(([variable]) => time(variable, 0)));
    this.last = Math.max(this.first + 1, ...this.tasks.map(([variable, duration]) => time(variable, -1) + duration));
  }

  /** The tasks of one row of a grid, such as one job, have one colour. */
  hue(variable) {
    const grid = data.grids.find(({ start, rows, columns }) => start <= variable && variable < start + rows * columns);
    return 210 + 137 * (grid ? Math.floor((variable - grid.start) / grid.columns) : variable);
  }

  show(frame) {
    const { canvas, first, last } = this;
    const [width, height] = clear(canvas);
    const pitch = (height - 1.2 * remSize()) / (this.tasks.length + 0.4 * data.lanes.length);
    const font = Math.min(0.85 * remSize(), pitch);
    const longest = (names) => 0.58 * font * Math.min(14, Math.max(...names.map(({ length }) => length))) + 6;
    const indent = longest(data.lanes.map(({ name }) => name));
    const margin = indent + longest(this.tasks.map(([variable]) => data.variables[variable].name));
    const x = (time) => margin + ((time - first) / (last - first)) * (width - margin - remSize());
    const tick = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.max(0, Math.floor(Math.log10((last - first) / 6)))).find((each) => each * 6 >= last - first);
    for (let i = 0, time; i < 8 && (time = (Math.ceil(first / tick) + i) * tick) <= last; i++) {
      draw(canvas, "path", { class: "tick", d: `M${x(time)} 0V${height - 1.2 * remSize()}` });
      draw(canvas, "text", { class: "time", x: x(time), y: height - 0.6 * remSize() }, time);
    }
    let y = 0;
    for (const { name, tasks } of data.lanes) {
      draw(canvas, "text", { class: "lane", x: 0, y: y + pitch / 2, "font-size": font * 0.9 }, name.slice(0, 14));
      for (const [variable, duration] of tasks) {
        const starts = frame.left(variable).map((value) => Number(data.variables[variable].values[value]));
        const bar = (style, from, to) => from < to && draw(canvas, "rect", { class: style, x: x(from), y: y + 1, width: x(to) - x(from), height: Math.max(1, pitch - 2), fill: `hsl(${this.hue(variable)} 65% 50%)` });
        draw(canvas, "text", { class: starts.length ? "" : "failing", x: indent, y: y + pitch / 2, "font-size": font }, data.variables[variable].name.slice(0, 14));
        bar("possible", starts[0], starts.at(-1) + duration);
        bar("certain", starts.at(-1), starts[0] + duration);
        y += pitch;
      }
      y += 0.4 * pitch;
    }
  }
}
