// Save a chart with its source, period, units, method and citation printed underneath.
function saveWithNotes(event) {
  const button = event.target.closest('.modebar-btn[data-title^="Download"]');
  const chart = button?.closest(".js-plotly-plot");
  const notes = chart?.layout.meta?.notes;
  if (!notes) return;
  event.stopImmediatePropagation();

  const layout = structuredClone(chart.layout);
  const [axisSpace, noteSpace] = [70, 15 * notes.length + 10];
  const height = chart.offsetHeight + noteSpace;
  const paper = getComputedStyle(chart.closest(".stApp")).backgroundColor;
  const footer = {
    text: notes.join("\u003cbr>"),
    font: { size: 11 },
    showarrow: false,
    align: "left",
    ...{ xref: "paper", x: 0, xanchor: "left", xshift: 10 - chart._fullLayout._size.l },
    ...{ yref: "paper", y: 0, yanchor: "top", yshift: -axisSpace },
  };
  layout.annotations = [...(layout.annotations ?? []), footer];
  layout.margin = { ...layout.margin, b: axisSpace + noteSpace };
  layout.paper_bgcolor = layout.plot_bgcolor = paper;
  const options = { format: "png", width: 1000, height, scale: 2, filename: "pmviz-chart" };
  window.Plotly.downloadImage({ data: chart.data, layout }, options);
}

if (!window.pmvizSavesCharts) {
  window.pmvizSavesCharts = true;
  document.addEventListener("click", saveWithNotes, true);
}
