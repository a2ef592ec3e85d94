// Lists each element and each text that reaches out of the window, or out of an ancestor that clips it.
// `scrollers` names the boxes that may scroll, and `frames` those that clip nothing but must hold their content.
function cutOff({ scrollers, frames = "svg", ignored = "template" }) {
  const SLACK = 2; // pixels; the box of a letter is a little larger than the letter
  const found = new Set();
  const name = (element) => [element.localName, ...element.classList].join(".");

  function isInside(box, bounds, what) {
    const broken = bounds.find((each) => box.left < each.left - SLACK || box.right > each.right + SLACK || box.top < each.top - SLACK || box.bottom > each.bottom + SLACK);
    if (broken && box.width + box.height) found.add(`${what} reaches out of ${broken.name}`);
    return !broken || !(box.width + box.height);
  }

  function visit(element, bounds) {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.clipPath !== "none" || element.matches(`defs, ${ignored}`)) return;
    if (style.position === "fixed") bounds = [{ name: "the window", left: 0, top: 0, right: innerWidth, bottom: innerHeight }];
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    if (!isInside({ left, top, right, bottom, width, height }, bounds, name(element))) return;
    const own = { name: name(element), left, top, right, bottom };
    if (element.matches(scrollers) && style.overflowX === "auto") {
      const [x, y] = [left - element.scrollLeft, top - element.scrollTop];
      bounds = [{ ...own, left: x, top: y, right: x + Math.max(width, element.scrollWidth), bottom: y + Math.max(height, element.scrollHeight) }];
    } else if (style.overflow !== "visible" || element.matches(frames)) bounds = [...bounds, own];
    for (const child of element.childNodes) {
      if (child.nodeType === Node.ELEMENT_NODE) visit(child, bounds);
      else if (child.nodeType === Node.TEXT_NODE && child.data.trim() && element instanceof HTMLElement && style.textOverflow !== "ellipsis") {
        range.selectNode(child);
        isInside(range.getBoundingClientRect(), bounds, `"${child.data.trim().slice(0, 40)}"`);
      }
    }
  }

  const [root, range] = [document.documentElement, new Range()];
  if (root.scrollWidth > root.clientWidth) found.add("the page scrolls sideways");
  const page = { name: "the page", left: 0, top: -scrollY, right: root.clientWidth, bottom: Infinity };
  for (const child of document.body.children) visit(child, [page]);
  return [...found];
}
