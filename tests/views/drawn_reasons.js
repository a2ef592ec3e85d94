// The body of a function. It steps through MOMENTS moments of a replay, and compares the words with the pictures.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const isSeen = (each) => getComputedStyle(each).visibility !== "hidden";
const boxes = new Map(all("[data-variable]").map((box) => [box.dataset.variable, box]));
const faults = [];
let checked = 0;

function expect(isTrue, what) {
  checked++;
  if (!isTrue) faults.push(`${one(".progress").textContent}: ${what}`);
}

function pieceOn(name) {
  const square = one(`[data-square="${name}"]`);
  const place = `translate(${square.getAttribute("x")},${square.getAttribute("y")})`;
  return all(".board g.placed, .board g.forced").find((piece) => piece.getAttribute("transform") === place);
}

function checkPieces(text) {
  for (const [, how, noun, squares] of text.matchAll(/(the forced|the) (?:white |black )?(\w+) on ((?:[a-z]\d+(?:, | and )?)+)/g)) {
    for (const name of squares.match(/[a-z]\d+/g)) {
      const piece = pieceOn(name);
      if (noun.startsWith("gap")) expect(!piece && one(`[data-square="${name}"]`).dataset.state !== "open", `${name} in ${text}`);
      else expect(piece && (how === "the" || piece.classList.contains("forced")), `${name} in ${text}`);
    }
  }
}

function checkValues(text) {
  for (const [name, box] of boxes) {
    for (const rest of text.split(/(?:because|broken by) /).slice(1).map((each) => ` ${each.split(/[;.] /)[0]}`)) {
      const value = rest.split(` ${name} = `)[1]?.split(/, | and |\.$/)[0];
      if (value === undefined) continue;
      const chips = all(".chips > span", box).filter((chip) => isSeen(chip) && !/removed|ruledOut|other|fresh/.test(chip.dataset.state));
      const shown = [...chips, ...all(".big, .ranges", box).filter(isSeen)].map((each) => each.textContent).filter(Boolean);
      const isEmptied = box.classList.contains("failing") && !chips.length;
      expect(isEmptied || shown.join() === value || one(".term"), `${name} shows ${shown} in ${text}`);
      expect(/assigned|forced|failing|given/.test(box.className), `${name} is neither chosen nor forced in ${text}`);
    }
  }
}

function checkFalseLiterals(text) {
  const clause = text.match(/(?:Conflict:|last possible literal of) \((.*?)\), from/)?.[1] ?? "";
  for (const [literal, name] of clause.matchAll(/¬\W?([a-z]\d+)(?= ∨|$)/g)) {
    if (one(`[data-square="${name}"]`) && !text.startsWith(literal)) expect(pieceOn(name), `${name} in ${text}`);
  }
}

function checkArc() {
  const arc = all(".queue p").find((row) => row.textContent.startsWith("Arc:"))?.querySelector("span").textContent;
  for (const chip of arc ? all(".chips [data-state=fresh]") : []) {
    expect(arc.startsWith(`(${chip.closest("[data-variable]").dataset.variable}, `), `${arc} prunes its other end`);
  }
}

for (let moment = 0, before = null; moment < MOMENTS && before !== one(".progress").textContent; moment++) {
  before = one(".progress").textContent;
  const sentence = one(".sentence").textContent;
  const lines = all(".reasons li").map((line) => line.textContent).filter((line) => !line.startsWith("Conflicts for"));
  const isMove = one(".title").textContent.startsWith("Min-conflicts"); // its sentence begins with where a piece was
  for (const text of sentence.includes("The picture shows") ? [] : isMove ? lines : [sentence, ...lines]) {
    checkPieces(text);
    checkValues(text);
    checkFalseLiterals(text);
  }
  checkArc();
  one("#step").click();
}
return { faults: faults.slice(0, 3), checked };
