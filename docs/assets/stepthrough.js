// Reveals the traces that are already in the page, one line at a time. It computes nothing.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text, onclick) => element("button", { type: "button", onclick }, text);

function reveal(trace, beats, position) {
  const current = beats[position];
  const scene = current.closest(".scene");
  beats.forEach((beat, index) => {
    beat.classList.toggle("pending", index > position);
    beat.classList.toggle("current", index === position);
  });
  for (const other of trace.children) other.classList.toggle("current", other === scene);
  for (const cell of scene.querySelectorAll("td[data-time]")) {
    cell.classList.toggle("focus", cell.dataset.time === current.dataset.time);
  }
  scene.classList.toggle("done", !current.nextElementSibling);
}

/** Mark a beat's line in the listing, and give a copy of it with its words. */
function sourceOf({ dataset: { file, line } }) {
  const running = document.querySelector(`[data-file="${file}"] span[data-line="${line}"]`);
  document.querySelector(".running")?.classList.remove("running");
  running.classList.add("running");
  const words = running.closest(".pair").querySelector(".words").cloneNode(true);
  return [words, element("code", {}, running.textContent.trim())];
}

/** A row of buttons for each of n, σ and the end. `onChange` gets the chosen trace. */
function choosers(traces, onChange) {
  const choiceOf = (trace) => Object.fromEntries(new URLSearchParams(trace.dataset.choice));
  const chosen = choiceOf(traces.find((trace) => !trace.hidden));
  return Object.keys(chosen).map((name) => {
    const labels = [...new Set(traces.map((trace) => choiceOf(trace)[name]))];
    const mark = () => buttons.forEach((b, i) => b.setAttribute("aria-pressed", labels[i] === chosen[name]));
    const buttons = labels.map((label) =>
      button(label, () => {
        chosen[name] = label;
        mark();
        onChange(traces.find((trace) => JSON.stringify(choiceOf(trace)) === JSON.stringify(chosen)));
      }),
    );
    mark();
    return element("span", { role: "group", ariaLabel: name }, `${name}\u00a0`, ...buttons);
  });
}

function setUp(player) {
  const traces = [...player.children];
  let trace, beats, position;

  const back = button("← Back", () => move(position - 1));
  const next = Object.assign(button("Next →", () => move(position + 1)), { className: "primary" });
  const all = button("Show all", () => {
    all.textContent = player.classList.toggle("stepping") ? "Show all" : "Step through";
  });
  const slider = element("input", { type: "range", ariaLabel: "Position in the episode" });
  slider.autocomplete = "off"; // Or the browser would put it back, without its scene.
  slider.oninput = () => show(slider.valueAsNumber);
  const source = element("div", { className: "source" });
  const spoken = element("output", { className: "spoken" });

  function choose(wanted) {
    trace = wanted;
    for (const other of traces) other.hidden = other !== trace;
    beats = [...trace.querySelectorAll("li")];
    slider.max = beats.length - 1;
    show(0);
  }

  function show(wanted) {
    position = Math.max(0, Math.min(beats.length - 1, wanted));
    reveal(trace, beats, position);
    source.replaceChildren(...sourceOf(beats[position]));
    slider.value = position;
    spoken.textContent = beats[position].textContent;
    back.setAttribute("aria-disabled", position === 0);
    next.setAttribute("aria-disabled", position === beats.length - 1);
  }

  function move(wanted) {
    show(wanted);
    player.scrollIntoView({ block: "nearest" });
  }

  player.addEventListener("keydown", (event) => {
    const moves = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: Infinity };
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    if (event.key in moves && !modified && player.classList.contains("stepping")) {
      event.preventDefault();
      move(moves[event.key]);
    }
  });

  back.title = next.title = "The arrow keys step too";
  player.prepend(
    element("div", { className: "controls" }, ...choosers(traces, choose), all),
    element("div", { className: "controls moves" }, back, next, slider, spoken),
    source,
  );
  Object.assign(player, { tabIndex: 0, role: "group" });
  player.ariaLabel = "Step-through. The left and right arrow keys move it.";
  player.classList.add("stepping");
  choose(traces.find((other) => !other.hidden));
}

document.querySelectorAll(".player").forEach(setUp);
