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
const sizeOf = (chart) => ({ width: chart.clientWidth, height: chart.clientHeight });

// Draws a chart afresh. A "prepare" listener may change the figure first.
function plot(chart) {
  const figure = JSON.parse(chart.nextElementSibling.textContent);
  // A finger scrolls the page until zoom or pan is picked from the toolbar.
  Object.assign(figure.layout, sizeOf(chart), { dragmode: TOUCH ? false : "zoom" });
  chart.dispatchEvent(new CustomEvent("prepare", { detail: figure }));
  Plotly.newPlot(chart, { ...figure, config: { ...CONFIG, displayModeBar: TOUCH || "hover" } });
  chart.dispatchEvent(new Event("plotted"));
}

// Draws a chart, or fits it to a new width.
function draw(chart) {
  const { width, height } = sizeOf(chart);
  if (!width) return;
  if (!chart.layout) plot(chart);
  else if (width !== chart.layout.width) Plotly.relayout(chart, { width, height });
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

document.body.classList.toggle("touch", TOUCH);
addEventListener("resize", drawInTurn);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
addEventListener("DOMContentLoaded", drawInTurn);
