// For each machine, when its tasks can run. A task is solid where it must be running, whichever start it gets.

const LEAST_ROW = 0.85; // in rem
const MAX_LETTERS = 14;

/** Evenly spaced round numbers between two others, with at most this many gaps. */
function roundNumbers(first, last, gaps) {
  const least = (last - first) / Math.max(1, gaps);
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  const gap = unit * [1, 2, 5, 10].find((digit) => digit * unit >= least);
  const start = Math.ceil(first / gap);
  return Array.from({ length: Math.floor(last / gap) - start + 1 }, (_, i) => (start + i) * gap);
}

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

  /** Each machine has a row for its name and the time axis, and then a row for each task. */
  show(frame) {
    const { canvas, first, last, tasks } = this;
    const [rows, rem] = [tasks.length + 1.3 * data.lanes.length, remSize()];
    const [width, height] = clear(canvas, rows * LEAST_ROW * rem);
    const pitch = Math.min(height / rows, 2.2 * rem);
    const letters = Math.max(...[...data.lanes, ...tasks.map(([variable]) => data.variables[variable])].map(({ name }) => shorten(name, MAX_LETTERS).length));
    const font = Math.min(0.85 * rem, 0.85 * pitch, (0.6 * width) / letters);
    const overhang = 0.35 * font * Math.max(`${first}`.length, `${last}`.length); // half of a number on the axis
    const margin = 0.66 * font * letters + overhang;
    const x = (time) => margin + ((time - first) / (last - first)) * (width - margin - overhang);
    const ticks = roundNumbers(first, last, Math.min(7, (width - margin) / (2 * overhang + font)));
    let y = 0;
    const write = (style, left, text) => draw(canvas, "text", { class: style, x: left, y: y + pitch / 2, "font-size": font }, text);
    for (const lane of data.lanes) {
      y += 0.2 * pitch;
      write("lane", 0, shorten(lane.name, MAX_LETTERS));
      for (const time of ticks) {
        write("time", x(time), time);
        draw(canvas, "path", { class: "tick", d: `M${x(time)} ${y + pitch}v${lane.tasks.length * pitch}` });
      }
      y += pitch;
      for (const [variable, duration] of lane.tasks) {
        const starts = frame.left(variable).map((value) => Number(data.variables[variable].values[value]));
        const bar = (style, from, to) => from < to && draw(canvas, "rect", { class: style, x: x(from), y: y + 1, width: x(to) - x(from), height: pitch - 2, fill: `hsl(${this.hue(variable)} 65% 50%)` });
        write(starts.length ? "" : "failing", 0, shorten(data.variables[variable].name, MAX_LETTERS));
        bar("possible", starts[0], starts.at(-1) + duration);
        bar(frame.isForced(variable) ? "certain forced" : "certain", starts.at(-1), starts[0] + duration);
        y += pitch;
      }
    }
  }
}
