"use strict";

const CONFIG = {
  displaylogo: false,
  showTips: false,
  typesetMath: false,
  // Listed in full, since Plotly's own set has a button that uploads the data.
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
};
const TOUCH = matchMedia("(pointer: coarse)").matches;
const charts = [...document.querySelectorAll(".chart")];

// Draws a chart, or fits it to a new width.
function draw(chart) {
  const width = chart.clientWidth;
  if (!width) return;
  if (chart.layout) {
    if (width !== chart.layout.width) Plotly.relayout(chart, { width });
    return;
  }
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  // A finger scrolls the page until zoom or pan is picked from the toolbar.
  const dragmode = TOUCH ? false : "zoom";
  const displayModeBar = TOUCH || "hover";
  Plotly.newPlot(chart, data, { ...layout, width, dragmode }, { ...CONFIG, displayModeBar });
}

// One at a time from the top, so that the first screen shows at once.
async function drawInTurn() {
  for (const chart of charts) {
    draw(chart);
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "true";
}

function setPrinting(printing) {
  document.body.classList.toggle("printing", printing);
  charts.forEach(draw);
}

addEventListener("resize", drawInTurn);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
drawInTurn();
