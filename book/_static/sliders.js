// Bring each figure with a slider to life. Until that succeeds, the page shows its still.
//
// Plotly draws the panels. The slider itself is the browser's own, which works with the keyboard
// and with a screen reader, and has its readout beside it.

(() => {
  const NARROW = 560;
  const MARGIN = { t: 12, b: 55 };

  function add(parent, tag, properties) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  // An estimate: the legend grows and shrinks with the steps, and the panels must stay put.
  function legendHeight(data, width) {
    const items = data.filter((mark) => mark.showlegend).map((mark) => 46 + 7.5 * mark.name.length);
    if (!items.length) return 0;
    const total = items.reduce((sum, item) => sum + item);
    const across = total < width ? items.length : Math.floor(width / Math.max(...items)) || 1;
    return 10 + 20 * Math.ceil(items.length / across);
  }

  function fitted(figure, width) {
    const { data, layout, config } = JSON.parse(figure);
    const { sliders, title, margin, meta, ...kept } = layout;
    for (const [path, value] of Object.entries(width < NARROW ? meta.narrow : {})) {
      const [name, part] = path.split(".");
      kept[name] = part ? { ...kept[name], [part]: value } : value;
    }
    const below = MARGIN.b + legendHeight(data, width - margin.l - margin.r);
    const height = kept.height - margin.t - margin.b + MARGIN.t + below;
    const margins = { ...margin, t: MARGIN.t, b: below };
    return { data, config, layout: { ...kept, width, height, margin: margins } };
  }

  function start(container) {
    const figure = container.querySelector("script").textContent;
    const { meta, sliders } = JSON.parse(figure).layout;
    const { steps, active } = sliders[0];

    const view = add(container, "div", { className: "slider-view" });
    const plot = add(view, "div", { className: "slider-plot" });
    plot.setAttribute("role", "img");
    plot.setAttribute("aria-label", container.querySelector("img").alt);
    const controls = add(view, "div", { className: "slider-controls" });
    const readout = add(controls, "div", { className: "slider-readout" });
    const [setting, note] = [add(readout, "strong"), add(readout, "span")];
    const input = add(controls, "input", { type: "range", max: steps.length - 1, value: active });
    input.setAttribute("aria-label", meta.name);

    function move() {
      const { label, args } = steps[input.value];
      const [coordinates, changes, marks] = args;
      setting.textContent = `${meta.name}: ${label}`;
      note.textContent = changes["title.text"];
      input.setAttribute("aria-valuetext", `${label}. ${note.textContent}`);
      return Plotly.restyle(plot, coordinates, marks);
    }

    let width = 0;
    async function draw() {
      // A folded or printed figure has no width.
      if (!container.clientWidth || container.clientWidth === width) return;
      width = container.clientWidth;
      await Plotly.newPlot(plot, fitted(figure, width));
      await move();
      container.classList.add("live");
    }

    input.addEventListener("input", move);
    // A click anywhere on the figure gives the arrow keys to its slider.
    view.addEventListener("click", () => input.focus({ preventScroll: true }));
    let drawing = Promise.resolve();
    new ResizeObserver(() => (drawing = drawing.then(draw))).observe(container);
  }

  document.addEventListener("DOMContentLoaded", () => {
    document.querySelectorAll(".slider-figure").forEach(start);
  });
})();
