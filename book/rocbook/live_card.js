// Build a scorecard with a checkbox for each item, beside its ROC curve. See live_card.py.

const buildCard = (parent, { items, totals, style, colour }) => {
  const add = (to, tag, properties) =>
    to.appendChild(Object.assign(document.createElement(tag), properties));

  function draw(to, tag, attributes, text = "") {
    const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
    return to.appendChild(shape);
  }

  const minus = (number) => String(number).replace("-", "−");
  const percent = (rate) => `${Math.round(100 * rate)}%`;

  // The last two classes keep MathJax from reading dollar signs in a name as mathematics.
  const view = add(parent, "div", { className: "live-card tex2jax_ignore mathjax_ignore" });
  add(view, "style", { textContent: style });
  view.style.setProperty("--mark", colour);
  const form = add(view, "fieldset");
  add(form, "legend", { textContent: "Tick each item that is true" });
  const boxes = items.map(({ question, points, ticked }) => {
    const label = add(form, "label");
    const box = add(label, "input", { type: "checkbox", checked: ticked });
    add(label, "span", { textContent: question });
    add(label, "b", { textContent: points > 0 ? ` +${points}` : ` ${minus(points)}` });
    return box;
  });
  const readout = add(form, "div", { role: "status" });
  const [result, rates] = [add(readout, "strong"), add(readout, "span")];

  // ROC space is a square of 200 units, with its origin at the bottom left.
  const plot = draw(view, "svg", { viewBox: "-46 -210 258 254", role: "img" });
  const place = ({ fpr, tpr }) => ({ cx: 200 * fpr, cy: -200 * tpr });
  const corners = [...totals, { fpr: 0, tpr: 0 }].map(place);
  draw(plot, "path", { class: "frame", d: "M0 0H200V-200H0Z" });
  draw(plot, "path", { class: "frame", d: "M0 0L200 -200", "stroke-dasharray": "2 3" });
  for (const tick of [0, 0.5, 1]) {
    draw(plot, "text", { x: 200 * tick, y: 18 }, tick);
    draw(plot, "text", { x: -15, y: 4 - 200 * tick }, tick);
  }
  draw(plot, "text", { x: 100, y: 37 }, "False positive rate");
  draw(plot, "text", { x: 100, y: -33, transform: "rotate(-90)" }, "True positive rate");
  draw(plot, "polyline", { points: corners.map(({ cx, cy }) => `${cx},${cy}`).join(" ") });
  for (const corner of corners) draw(plot, "circle", { ...corner, r: 2.2 });
  const point = draw(plot, "circle", { class: "point", r: 6.5 });

  function update() {
    const total = items.reduce((sum, { points }, at) => sum + points * boxes[at].checked, 0);
    const row = totals.find((candidate) => candidate.total === total);
    const [tpr, fpr] = [percent(row.tpr), percent(row.fpr)];
    result.textContent = `Total ${minus(total)}, risk ${row.risk}. `;
    rates.textContent =
      `${tpr} of the positives and ${fpr} of the negatives have a total of ${minus(total)} or more.`;
    for (const [name, value] of Object.entries(place(row))) point.setAttribute(name, value);
    plot.ariaLabel = `ROC curve, marked at false positive rate ${fpr}, true positive rate ${tpr}`;
  }

  form.addEventListener("change", ({ target }) => {
    // A value above a cut is above the lower cuts, and one below it is below the higher cuts.
    const { feature, cut } = items[boxes.indexOf(target)];
    items.forEach((other, at) => {
      const follows = target.checked ? other.cut < cut : other.cut > cut;
      if (other.feature === feature && follows) boxes[at].checked = target.checked;
    });
    update();
  });
  update();
};
