// Only drawing happens here. Every number on the page was computed in Python.
const style = getComputedStyle(document.body);
const axis = {
  gridcolor: "#eceae4", linecolor: "#b9bdc3", zerolinecolor: "#b9bdc3", showline: true,
  automargin: true, exponentformat: "power", title: { standoff: 6 },
};
const theme = {
  layout: {
    font: { family: style.getPropertyValue("--sans"), size: 12, color: "#1b2430" },
    colorway: ["#0b7285", "#c2410c", "#6b46b3", "#1a7443", "#a35f00", "#56657d"],
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 10, r: 10, t: 20, b: 10 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    xaxis: axis, yaxis: axis, dragmode: false,
  },
};

function draw(plot) {
  const figure = JSON.parse(plot.nextElementSibling.textContent);
  const layout = { height: 400, ...figure.layout, width: undefined, template: theme };
  plot.style.height = `${layout.height}px`; // A redraw takes its height from here.
  return Plotly.newPlot(plot, { ...figure, layout, config: { responsive: true, displayModeBar: false } });
}

// An audit may have a hundred experiments, so each is drawn only as the reader comes to it.
const approaching = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawWithin(entry.target)),
  { rootMargin: "400px" },
);

function drawWithin(element) {
  element.querySelectorAll(".plot:empty").forEach(draw);
}

function traceSteps(map) {
  const chips = [...map.querySelectorAll(".chip")];
  const grounds = new Map(chips.map((chip) => [chip.dataset.step, JSON.parse(chip.dataset.restsOn)]));
  const below = (id) => grounds.get(id) ?? [];
  const above = (id) => [...grounds.keys()].filter((other) => below(other).includes(id));
  const reach = (start, next) => {
    const seen = new Set([start]);
    for (const id of seen) next(id).forEach((other) => seen.add(other));
    return [...seen];
  };
  const trace = ({ target }) => {
    const id = target.closest(".chip")?.dataset.step;
    const traced = new Set(id ? [...reach(id, below), ...reach(id, above)] : []);
    map.classList.toggle("tracing", traced.size > 0);
    for (const chip of chips) chip.classList.toggle("traced", traced.has(chip.dataset.step));
  };
  for (const event of ["mouseover", "mouseleave", "focusin"]) map.addEventListener(event, trace);
}

document.querySelectorAll(".map").forEach(traceSteps);
document.querySelectorAll(".picture").forEach(drawWithin);
document.querySelectorAll(".step:has(.plot)").forEach((step) => approaching.observe(step));
addEventListener("beforeprint", () => drawWithin(document));
