// Pointing at a step of the map traces it, and pressing it pins the trace until it is pressed again.
function traceSteps(map) {
  const chips = [...map.querySelectorAll(".chip")];
  const panel = map.nextElementSibling;
  const grounds = new Map(chips.map((chip) => [chip.dataset.step, JSON.parse(chip.dataset.restsOn)]));
  const below = (id) => grounds.get(id) ?? [];
  const above = (id) => [...grounds.keys()].filter((other) => below(other).includes(id));
  const reach = (start, next) => {
    const seen = new Set(next(start));
    for (const id of seen) next(id).forEach((other) => seen.add(other));
    return seen;
  };
  let pinned;

  function trace(chosen) {
    const id = chosen?.dataset.step;
    const [under, over] = [reach(id, below), reach(id, above)];
    map.classList.toggle("tracing", Boolean(chosen));
    for (const chip of chips) {
      chip.classList.toggle("chosen", chip === chosen);
      chip.classList.toggle("ground", under.has(chip.dataset.step));
      chip.classList.toggle("dependent", over.has(chip.dataset.step));
    }
    return [under, over];
  }

  function pin(chosen) {
    pinned = chosen;
    const [under, over] = trace(chosen);
    for (const chip of chips) chip.setAttribute("aria-pressed", chip === chosen);
    panel.hidden = !chosen;
    if (!chosen) return;
    const links = (ids) => chips.filter((chip) => ids.has(chip.dataset.step)).flatMap((chip) => [linkTo(chip), " "]);
    panel.querySelector(".chosen").replaceChildren(linkTo(chosen));
    panel.querySelector(".grounds").replaceChildren(...(under.size ? links(under) : ["nothing"]));
    panel.querySelector(".dependents").replaceChildren(...(over.size ? links(over) : ["nothing"]));
  }

  const chipOf = ({ target }) => target.closest(".chip");
  map.addEventListener("click", (event) => chipOf(event) && pin(chipOf(event) === pinned ? null : chipOf(event)));
  for (const name of ["mouseover", "focusin"]) map.addEventListener(name, (event) => trace(pinned ?? chipOf(event)));
  map.addEventListener("mouseleave", () => trace(pinned));
  panel.querySelector("button").addEventListener("click", () => pin(null));
  addEventListener("keydown", ({ key }) => key === "Escape" && pin(null));
}

function linkTo(chip) {
  return Object.assign(document.createElement("a"), { href: chip.dataset.href, textContent: chip.dataset.step });
}

// Goes to the first step whose equation or id is what was typed, whatever its brackets, dots and case.
function findSteps(form) {
  const plain = (text) => text.toLowerCase().replace(/[()\s]|(?<=[a-z])\.(?=\d)/g, "");
  const steps = [...form.closest(".paper").querySelectorAll("article.step")];
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const field = form.querySelector("input");
    const wanted = plain(field.value);
    const found =
      steps.find((step) => [step.dataset.equation, step.dataset.step].some((name) => plain(name) === wanted)) ??
      steps.find((step) => plain(step.dataset.step).includes(wanted));
    field.setCustomValidity(found ? "" : "No step has this equation or name.");
    if (found) location.hash = encodeURIComponent(found.id);
    field.reportValidity();
    field.setCustomValidity("");
  });
}

document.querySelectorAll(".map").forEach(traceSteps);
document.querySelectorAll("form.find").forEach(findSteps);
