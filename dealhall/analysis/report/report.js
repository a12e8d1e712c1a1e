// Draws each chart from the JSON beside it, in the page's colours. One that is folded away waits until it is opened.
function draw(within = document) {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
  const axis = { gridcolor: colour("--line"), zeroline: false, automargin: true };
  for (const chart of within.querySelectorAll(".chart")) {
    if (chart.closest("details:not([open])")) continue;
    const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
    Plotly.react(chart, data, {
      ...layout,
      xaxis: { ...axis, showgrid: false, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
      font: { family: "system-ui, sans-serif", size: 12, color: colour("--soft") },
      margin: { l: 10, r: 10, t: 10, b: 10 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      showlegend: false,
    }, { responsive: true, displayModeBar: false });
  }
}
draw();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw());
document.addEventListener("toggle", (event) => draw(event.target), true);
