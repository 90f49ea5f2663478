// A room from the side: its smoke, gas and water, against the heads in it.

const MOST_FIGURES = 10;
/** A gas that differs from air by this share of its weight is drawn as lying low or high. */
const LAYERS_FROM = 0.2;

/** @param {Scene} scene @param {Air} air @param {number} room */
function sideView({ trial, now, players }, air, room) {
  const { height } = trial.map.rooms[room];
  const { gases, creatures } = trial.setting;
  const troubles = trial.troubles(air, room);
  const percent = (/** @type {number} */ feet) => `${100 * clamp(feet / height)}%`;
  const layer = (/** @type {string} */ name, /** @type {string} */ style) => html("div", { class: name, style });
  const vapours = air.gases.map(([gas, strength]) => {
    const { weight } = gases[gas];
    const lies = weight > LAYERS_FROM ? "low" : weight < -LAYERS_FROM ? "high" : "";
    const vapour = layer(`gas ${lies}`, `opacity: ${gasLevel(gases[gas], strength)}`);
    vapour.style.backgroundColor = gasColour(gases, gas);
    return vapour;
  });
  const present = now.creatures.flatMap((state, one) => (state?.place === room ? [{ state, one }] : []));
  // In a crowd, the shortest and the tallest are the ones to see.
  const byHeight = present.toSorted((a, b) => a.state.head - b.state.head);
  const shown =
    present.length > MOST_FIGURES
      ? [...byHeight.slice(0, MOST_FIGURES / 2), ...byHeight.slice(-MOST_FIGURES / 2)]
      : present;
  const figures = shown.map(({ state, one }) => {
    const isDown = state.head < 1 || state.condition === "dead";
    const colour = state.condition === "dead" ? "#17171a" : partyColour(creatures[one], players);
    return layer(isDown ? "figure down" : "figure", `color: ${colour}; height: ${percent(isDown ? 0 : state.head)}`);
  });
  const told = [
    `${trial.length(height)} high`,
    air.smoke > 0 && `smoke ${trial.length(air.smoke)} deep`,
    air.water > 0 && `water ${trial.length(air.water)} deep`,
    ...air.gases.map(([gas]) => gases[gas].name),
  ];
  return html(
    "div",
    { class: "side", role: "img", "aria-label": `From the side: ${told.filter(Boolean).join(", ")}` },
    [
      layer("stale", `opacity: ${0.45 * troubles.air}`),
      layer("haze", `opacity: ${0.65 * Math.sqrt(troubles.haze)}`),
      ...vapours,
      html("div", { class: "figures" }, figures),
      air.smoke > 0 && layer("smoke", `height: ${percent(air.smoke)}`),
      air.water > 0 && layer("water", `height: ${percent(air.water)}`),
      html("span", {}, [trial.length(height)]),
    ],
  );
}
