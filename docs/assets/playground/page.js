// The playground's controls. Its form holds the settings, and the address repeats them.

(() => {
  const RUNS = 10; // The learning curves are means over this many seeds.
  const SLICE = 10; // Milliseconds of work before the browser gets a turn.
  const SIDES = ["", "2"]; // What ends the names of each side's settings.
  const SETTINGS = ["algorithm", "n", "alpha", "gamma", "epsilon", "b", "sigma"];

  const form = document.querySelector(".playground");
  const { worlds, algorithms } = JSON.parse(form.querySelector("script").textContent);
  const fields = form.elements;
  const all = (selector) => [...form.querySelectorAll(selector)];
  const world = () => worlds[fields.world.value];
  const seed = () => Math.trunc(Number(fields.seed.value)) || 0;

  let runs, curves, finished, steps;
  let playing = false;

  function settingsOf(side) {
    const settings = SETTINGS.map((name) => [name, Number(fields[name + side].value)]);
    const algorithm = algorithms[fields[`algorithm${side}`].value];
    return { ...Object.fromEntries(settings), algorithm };
  }

  /** A setting that the right side doesn't state is that of the left, except n. */
  function readAddress() {
    const query = new URLSearchParams(location.search);
    for (const field of all("[name]")) {
      const text = query.get(field.name) ?? (field.name !== "n2" && query.get(field.dataset.twin));
      const known = field.options ? [...field.options].some((o) => o.value === text) : !isNaN(text);
      if (text && known) field.value = text;
      if (field.name === "world") fields.episode.max = world().episodes;
    }
  }

  function writeAddress() {
    const stated = all("[name]").filter(({ name, value, dataset, disabled }) => {
      return !disabled && (name === "n2" || !dataset.twin || value !== fields[dataset.twin].value);
    });
    const query = new URLSearchParams(stated.map(({ name, value }) => [name, value]));
    history.replaceState(null, "", `?${query}`);
  }

  // Work is done in slices, so that the page never freezes. A new job replaces one of its name.
  const jobs = new Map();

  function begin(name, job) {
    if (!jobs.size) setTimeout(work);
    jobs.set(name, job);
    form.setAttribute("aria-busy", true);
  }

  function work() {
    const name = jobs.has("grids") ? "grids" : "curves";
    const until = performance.now() + SLICE;
    while (jobs.has(name) && performance.now() < until) {
      if (jobs.get(name).next().done) jobs.delete(name);
    }
    if (name === "grids") showGrids();
    showCurves();
    form.setAttribute("aria-busy", jobs.size > 0);
    if (jobs.size) setTimeout(work);
  }

  /** Both runs in step, giving way after each time step. One that ends early waits. */
  function* bothRuns() {
    while (finished < world().episodes) {
      const episodes = runs.map((run) => run.episode(finished));
      while (episodes.map((episode) => episode.next().done).includes(false)) yield;
      finished++;
      yield;
    }
  }

  function* advanceTo(episode) {
    while (finished < episode && !steps.next().done) yield;
  }

  function restartGrids() {
    runs = SIDES.map((side) => new Run(world(), settingsOf(side), seed()));
    finished = 0;
    steps = bothRuns();
    begin("grids", advanceTo(fields.episode.valueAsNumber));
  }

  function* measureCurves() {
    for (let i = 0; i < RUNS; i++) {
      for (const [k, side] of SIDES.entries()) {
        yield* measureRun(new Run(world(), settingsOf(side), seed() + i), curves[k]);
      }
    }
  }

  function restart() {
    fields.episode.max = world().episodes;
    for (const side of SIDES) {
      const { algorithm } = settingsOf(side);
      fields[`b${side}`].disabled = !algorithm.offPolicy;
      fields[`sigma${side}`].disabled = !algorithm.usesSigma;
    }
    curves = [[], []];
    restartGrids();
    begin("curves", measureCurves());
  }

  function describe({ now, settings, overflowed, world }) {
    if (overflowed) return "The values have grown too large for a float, so this run has stopped.";
    if (now.t < 0) return "Every value starts at 0.";
    if (!now.update) return `t = ${now.t}. The window isn't full, so nothing is updated yet.`;
    const { S, A, G, rho, before, after } = now.update;
    const { algorithm } = settings;
    const entry = algorithm.stateValues ? `V(${S})` : `Q(${S}, ${world.actions[A]})`;
    const ratio = algorithm.weighted ? ` and ρ = ${brief(rho, 3)}` : "";
    const change = `${entry} goes from ${brief(before, 3)} to ${brief(after, 3)}`;
    return `t = ${now.t}. G = ${brief(G, 3)}${ratio}, so ${change}.`;
  }

  function showSliders() {
    for (const slider of all("input[type=range]")) slider.nextElementSibling.value = slider.value;
  }

  function showGrids() {
    all(".world").forEach((element, k) => (element.innerHTML = drawWorld(runs[k])));
    all(".latest").forEach((element, k) => (element.textContent = describe(runs[k])));
  }

  function showCurves() {
    const mean = (episode) => sum(episode.map((run) => run[fields.curve.value])) / episode.length;
    const means = curves.map((curve) => curve.map(mean));
    const chart = form.querySelector(".curves");
    chart.innerHTML = drawCurves(means, world().episodes, finished, chart.clientWidth);
    all(".key span").forEach((element, k) => {
      const { algorithm, n } = runs[k].settings;
      const reached = means[k][finished - 1];
      const latest = reached === undefined ? "" : `: ${brief(reached, 3)}`;
      element.textContent = `${algorithm.name}, n = ${n}${latest}`;
    });
  }

  /** Move on by some time steps, and say whether there are more. */
  function step(count) {
    if (jobs.has("grids")) return true;
    const until = performance.now() + SLICE;
    while (count-- > 0 && !steps.next().done && performance.now() < until);
    fields.episode.value = finished;
    showSliders();
    showGrids();
    showCurves();
    return finished < world().episodes;
  }

  function setPlaying(wanted) {
    clearInterval(playing);
    const perSecond = Number(fields.speed.value);
    const frames = Math.min(perSecond, 25);
    const frame = () => step(perSecond / frames) || setPlaying(false);
    playing = wanted && setInterval(frame, 1000 / frames);
    fields.play.textContent = playing ? "Pause" : "Play";
    for (const element of all(".latest")) element.setAttribute("aria-live", playing ? "off" : "polite");
    writeAddress();
  }

  function goTo(episode) {
    fields.episode.value = episode;
    if (fields.episode.valueAsNumber > finished) begin("grids", advanceTo(episode));
    else restartGrids();
    showSliders();
  }

  const BUTTONS = {
    play() {
      if (finished === world().episodes) goTo(0);
      setPlaying(!playing);
    },
    step() {
      step(1);
      setPlaying(false);
    },
    finish() {
      goTo(fields.episode.valueAsNumber + 1);
      setPlaying(false);
    },
    restart() {
      goTo(0);
      setPlaying(false);
    },
  };

  form.addEventListener("click", ({ target }) => target.matches("button") && BUTTONS[target.id]());
  form.addEventListener("input", ({ target }) => {
    if (target === fields.episode) goTo(target.valueAsNumber);
    else if (target === fields.curve) showCurves();
    else if (target === fields.speed) setPlaying(playing);
    else restart();
    showSliders();
  });
  form.addEventListener("change", writeAddress);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("resize", showCurves);

  form.hidden = false;
  readAddress();
  restart();
  showSliders();
})();
