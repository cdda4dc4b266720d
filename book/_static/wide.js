// Tables and equations that are wider than the page. An equation shrinks while it stays legible.
// Whatever still does not fit says that it scrolls, and a table keeps its row labels in view.

(() => {
  const SMALLEST_SCALE = 0.7;
  const WIDEST_LABELS = 0.6; // as a fraction of the visible width

  const overflows = (box) => box.scrollWidth > box.clientWidth + 2;

  function setHint(block, isNeeded, what) {
    const shown = block.previousElementSibling?.matches(".scroll-hint");
    if (shown && !isNeeded) block.previousElementSibling.remove();
    if (shown || !isNeeded) return;
    const hint = document.createElement("div");
    hint.className = "scroll-hint";
    hint.textContent = `Scroll sideways to see the whole ${what} →`;
    block.before(hint);
  }

  function pinRowLabels(table, box) {
    const cells = [...table.querySelectorAll("th, td")];
    for (const cell of table.querySelectorAll(".pinned")) cell.classList.remove("pinned");
    const row = table.tBodies[0]?.rows[0];
    if (!row || !overflows(box)) return;
    const origin = row.getBoundingClientRect().left;
    const left = (cell) => cell.getBoundingClientRect().left - origin;
    const right = (cell) => cell.getBoundingClientRect().right - origin;
    const labels = [...row.cells].filter((cell, index) => !index || cell.tagName === "TH");
    const edge = Math.max(...labels.map(right).filter((x) => x < WIDEST_LABELS * box.clientWidth));
    const pinned = cells.filter((cell) => right(cell) < edge + 1).map((cell) => [cell, left(cell)]);
    for (const [cell, offset] of pinned) {
      cell.classList.add("pinned");
      cell.style.left = `${offset}px`;
    }
  }

  function fitTable(table) {
    const box = table.closest(".pst-scrollable-table-container, .text_html");
    if (!box) return;
    pinRowLabels(table, box);
    setHint(box, overflows(box), "table");
    if (overflows(box)) box.tabIndex = 0;
  }

  function fitEquation(formula) {
    const block = formula.closest("div.math");
    const box = block ? formula.parentElement : formula.closest("p, li, td, th, dd, div");
    formula.style.fontSize = "";
    const scale = box.clientWidth / formula.getBoundingClientRect().width;
    if (scale < 1) formula.style.fontSize = `${Math.max(0.98 * scale, SMALLEST_SCALE)}em`;
    if (block) setHint(block, overflows(box), "equation");
  }

  document.addEventListener("DOMContentLoaded", async () => {
    const article = document.querySelector("article");
    if (!article) return;
    await window.MathJax?.startup?.promise;

    function fit() {
      article.querySelectorAll(".math mjx-math").forEach(fitEquation);
      article.querySelectorAll("table").forEach(fitTable);
    }

    let width = 0;
    new ResizeObserver(() => {
      if (article.clientWidth !== width) requestAnimationFrame(fit);
      width = article.clientWidth;
    }).observe(article);
    document.fonts.addEventListener("loadingdone", fit);
    article.addEventListener("toggle", fit, { capture: true });
  });
})();
