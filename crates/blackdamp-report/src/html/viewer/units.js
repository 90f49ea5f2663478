// Times, measures and colours in words and figures.

/** Rounds as clock time. @param {number} rounds @param {number} roundSeconds */
function clock(rounds, roundSeconds) {
  const total = Math.round(rounds * roundSeconds);
  const days = total >= 3 * 86400 ? Math.floor(total / 86400) : 0;
  const [hours, minutes, seconds] = [Math.floor(total / 3600) - days * 24, Math.floor(total / 60) % 60, total % 60];
  const parts = [days && `${days} days`, hours && `${hours}h`, minutes && `${minutes}m`, seconds && `${seconds}s`];
  return parts.filter(Boolean).join(" ") || "0m";
}

const THREE_FIGURES = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
function figure(value) {
  return THREE_FIGURES.format(value);
}

/** @param {Unit} unit @param {number} value */
function convert({ size, offset }, value) {
  return (value - offset) / size;
}

/** A value in feet, cubic feet or °F, written in a unit. @param {Unit} unit @param {number} value */
function measure(unit, value) {
  return `${figure(convert(unit, value))} ${unit.symbol}`;
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low = 0, high = 1) {
  return Math.min(high, Math.max(low, value));
}

/**
 * Red, which always and only means bad, and ink to go on it. It darkens steadily, so that it reads in grey too.
 * @param {number} badness From 0 to 1.
 */
function shade(badness) {
  const isGrave = badness > 0.5;
  const lightness = isGrave ? 0.62 - 0.24 * clamp(badness) : 0.96 - 0.45 * clamp(badness);
  return { fill: `oklch(${lightness} ${Math.min(0.17, 0.32 * badness)} 27)`, ink: isGrave ? "#fff" : "#1d1a16" };
}
