// A formula that is wider than its place would read as another one, so it is marked, and can be scrolled by keyboard.
function markIfCut(box) {
  const isWide = box.scrollWidth > box.clientWidth + 1;
  box.classList.toggle("cut", isWide && box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  if (isWide) box.tabIndex = 0;
  else box.removeAttribute("tabindex");
}

const resized = new ResizeObserver((entries) => entries.forEach((entry) => markIfCut(entry.target)));
document.fonts.ready.then(() => {
  document.querySelectorAll(".statement, .line, .facts dd, .notation li").forEach((box) => resized.observe(box));
});
document.addEventListener("scroll", ({ target }) => target.hasAttribute?.("tabindex") && markIfCut(target), true);
