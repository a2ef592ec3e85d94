// Pointing with a mouse, a finger or the keys. A swipe scrolls the page, and points at nothing.

const TAP_DISTANCE = 10;

/** Call `act` after a tap or a left click, with what `find` made of the element that was pressed. */
function onTap(element, find, act) {
  // Not on click: while the replay plays, the element is replaced between press and release.
  let press = null;
  element.addEventListener("pointerdown", (event) => {
    press = event.button === 0 && !event.ctrlKey ? { x: event.clientX, y: event.clientY, found: find(event) } : null;
  });
  element.addEventListener("pointercancel", () => (press = null));
  element.addEventListener("pointerup", ({ clientX, clientY }) => {
    if (press && press.found !== null && Math.hypot(clientX - press.x, clientY - press.y) < TAP_DISTANCE) act(press.found);
    press = null;
  });
}

/** A picture whose `targets` explain themselves. A subclass defines `describe` and `highlight`. */
class Pointable {
  static active = null;

  listen(element, targets, columns) {
    Object.assign(this, { element, targets, pointed: null });
    const places = new Map(targets.map((target, i) => [target, i]));
    const find = ({ target }) => places.get(target.closest("[data-square], [data-variable]")) ?? null;
    element.onpointerover = (event) => event.pointerType === "mouse" && this.point(find(event));
    element.onpointerleave = (event) => event.pointerType === "mouse" && this.point(null);
    element.onblur = () => this.point(null);
    element.onmousedown = (event) => event.preventDefault(); // do not take the focus, so the arrow keys still step
    element.onkeydown = (event) => this.walk(event, columns);
    onTap(element, find, (target) => this.point(target));
  }

  point(target) {
    const tip = control("tip");
    if (Pointable.active !== this && target !== null) Pointable.active?.point(null);
    this.pointed = this.frame ? target : null;
    this.highlight(this.pointed);
    if (this.pointed === null && Pointable.active !== this) return;
    Pointable.active = this.pointed === null ? null : this;
    tip.hidden = this.pointed === null;
    if (tip.hidden) return;
    tip.textContent = this.describe(target);
    // Beside the picture, where it hides nothing; or else on the side of the target that has more room. Never on a control.
    const [box, whole, above, below] = [this.targets[target], this.bounds, control("panes"), document.querySelector("nav")].map((each) => each.getBoundingClientRect());
    const beside = whole.right + 10 + tip.offsetWidth < innerWidth;
    let [top, bottom] = [Math.max(0, above.bottom) + 4, Math.min(innerHeight, below.top) - 4];
    const isUnder = bottom - box.bottom > box.top - top;
    if (!beside) [top, bottom] = isUnder ? [Math.max(top, box.bottom + 6), bottom] : [top, Math.min(bottom, box.top - 6)];
    tip.style.maxHeight = `${Math.max(0, bottom - top)}px`;
    const wanted = beside ? box.top : isUnder ? whole.bottom + 10 : bottom;
    tip.style.left = `${Math.max(4, Math.min(beside ? whole.right + 10 : box.left, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.max(top, Math.min(wanted, bottom - tip.offsetHeight))}px`;
  }

  walk(event, columns) {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const count = this.targets.length;
    if (event.key === "Escape") event.currentTarget.blur();
    if (!move || !count) return;
    event.preventDefault();
    event.stopPropagation();
    this.point(this.pointed === null ? 0 : (this.pointed + move + count) % count);
  }
}

// A finger never leaves a picture as a mouse does, so the next touch anywhere puts the tip away.
// The tip itself goes only after the tap is over, so that the tap does not reach what lies beneath it.
addEventListener("pointerdown", ({ pointerType, target }) => pointerType !== "mouse" && target !== control("tip") && Pointable.active?.point(null), true);
control("tip").onclick = () => Pointable.active?.point(null);
