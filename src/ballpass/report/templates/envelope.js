// The switches above each envelope spectrum: families, sidebands, and Hz or orders.

function scaled(x, factor) {
  if (x.bdata) {
    const bytes = Uint8Array.from(atob(x.bdata), (letter) => letter.charCodeAt(0));
    return new Float64Array(bytes.buffer).map((value) => value * factor);
  }
  return x.map((value) => (value === null ? null : value * factor));
}

function connect(form) {
  const chart = form.parentElement.querySelector(".chart");
  const isOn = (name) => form.elements[name].checked;
  const isVisible = ({ meta }) => !meta || (isOn(meta.family) && (!meta.sidebands || isOn("sidebands")));
  let factor = 1; // From Hz to the axis.

  function prepare({ data, layout }) {
    layout.showlegend = false;
    for (const trace of data) trace.visible = isVisible(trace);
    const axis = form.querySelector("[name=axis]:checked");
    factor = Number(axis?.value ?? 1);
    if (!axis?.dataset.title) return;
    layout.xaxis.title.text = axis.dataset.title;
    layout.xaxis.range = scaled(layout.xaxis.range, factor);
    for (const trace of data) {
      if (trace.x) trace.x = scaled(trace.x, factor);
      else trace.dx *= factor;
    }
  }

  // Gives each row of cursors the longest labels that fit at this zoom.
  function relabel() {
    const [low, high] = chart.layout.xaxis.range;
    const pixelsPerHz = ((chart.layout.width - 70) * factor) / (high - low);
    const rows = chart.data.flatMap((trace, index) => (trace.meta?.wordings ? [index] : []));
    const text = rows.map((row) => chart.data[row].meta.wordings.find(([least]) => least <= pixelsPerHz)[1]);
    if (rows.length) Plotly.restyle(chart, { text }, rows);
  }

  chart.addEventListener("prepare", (event) => prepare(event.detail));
  chart.addEventListener("plotted", () => {
    chart.on("plotly_relayout", relabel);
    relabel();
  });
  // Printing does not wait for Plotly's event.
  addEventListener("beforeprint", relabel);
  form.addEventListener("change", ({ target }) => {
    if (target.name !== "axis") return Plotly.restyle(chart, { visible: chart.data.map(isVisible) });
    const range = scaled(chart.layout.xaxis.range, target.value / factor);
    const heights = chart.layout.yaxis.range;
    plot(chart);
    Plotly.relayout(chart, { "xaxis.range": range, "yaxis.range": heights });
  });
}

document.querySelectorAll(".switches").forEach(connect);
