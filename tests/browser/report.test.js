// Drives reports in Chromium.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import {
  DESK,
  NASTY,
  PHONE,
  cleanUp,
  colourAt,
  desk,
  find,
  isAccessible,
  onMap,
  open,
  painted,
  plainPicture,
  press,
  reaches,
  until,
} from "./support.js";

after(cleanUp);

const CELL = `Scenario(name: "${NASTY}", duration: "30h",
  rooms: [(name: "${NASTY}", size: (10, 10, 10)), (name: "Hall", size: (20, 20, 10), ventilation: Good)],
  vents: [(name: "arch", from: "Hall", to: "${NASTY}", kind: Door(width: 3, height: 7))],
  creatures: [(name: "Ada", room: "${NASTY}", hp: 8, con: 12)],
  variants: [(name: "fall", events: [(at: 0, action: CaveIn(target: "arch"))])],
  goals: [OxygenAbove(room: "${NASTY}", level: 0.99)], vary: [(field: "arch.width", from: 0.1, to: 9)])`;

// A row of sealed rooms, each with one trouble, and a vault behind a secret door.
const ROW = `Scenario(duration: 2, surface: (wind_mph: 10),
  rooms: [${["Clear", "Smoky", "Green", "Wet", "Unseen"].map((name, at) => `(name: "${name}", size: (20, 20, 10), position: (${20 * at}, 0), water: ${name === "Wet" ? 4 : 0})`)},
    (name: "Vault", size: (20, 20, 10), position: (0, 20)), (name: "Porch", size: (20, 20, 10), position: (80, 30))],
  vents: [${["Smoky", "Green", "Wet", "Unseen"].map((name, at, all) => `(name: "door ${at}", from: "${all[at - 1] ?? "Clear"}", to: "${name}", kind: Door(width: 3, height: 7), state: Closed, leak: 0)`)},
    (name: "secret door", from: "Clear", to: "Vault", kind: Door(width: 3, height: 7), state: Closed),
    (name: "in", from: "outside", to: "Porch", kind: Passage(width: 5, height: 7), facing: West),
    (name: "out", from: "outside", to: "Porch", kind: Passage(width: 5, height: 7), facing: East)],
  creatures: [(name: "Ada", room: "Clear", party: "heroes", class: Fighter), (name: "Zombie", room: "Clear", party: "dead", monster: true)],
  events: [(at: 0, action: FillWithSmoke(room: "Smoky")), (at: 0, action: Release(room: "Green", gas: "chlorine")),
    (at: 0, action: Release(room: "Unseen", gas: "nerve gas"))])`;

const report = (t, text, words, options) => open(t, desk({ "s.ron": text }).report(...words, "s.ron"), options);
const heading = (page) => page.locator(".details h2").textContent();
const details = (page) => page.locator(".details").innerText();

test("a report opens on its headline's moment, and keeps names as text", async (t) => {
  const page = await report(t, CELL, ["run", "--variant", "fall", "--seed", "5"]);
  assert.match(await page.locator("h1").textContent(), /is spent at 24h\. Ada/);
  await reaches(page, "24h");
  assert.match(await page.locator(".facts").textContent(), /variant "fall".*seed 5 · trial 0.*AD&D/);
  assert.equal(await heading(page), NASTY);
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await details(page), /cannot get your breath[^]*Sealed[^]*used by Ada[^]*Ada\s+8 hp/);
  await press(page, "Whole timeline");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /is stale/ })
    .click();
  await reaches(page, "12h");
  assert.match(await details(page), /Air left\s+50%/);
  await press(page, "Outside");
  assert.match(await details(page), /Calm/);
});

test("the keyboard plays, steps, searches and pans, and keeps its focus", async (t) => {
  const page = await report(t, CELL, ["run", "--variant", "fall"]);
  const focused = () =>
    page.evaluate(() => [document.activeElement.textContent, getComputedStyle(document.activeElement).outlineStyle]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => document.querySelector("output").textContent !== "24h");
  assert.deepEqual(await focused(), ["Pause", "solid"]);
  await page.keyboard.press("Enter");
  assert.deepEqual(await focused(), ["Play", "solid"]);
  await page.getByRole("slider").press("Home");
  await reaches(page, "0m");
  await page.keyboard.press("ArrowRight");
  assert.notEqual(await page.locator("output").textContent(), "0m");
  await page.locator(".surface").focus();
  const before = await onMap(page, [0, 0]);
  await page.keyboard.press("ArrowLeft");
  assert.ok((await onMap(page, [0, 0]))[0] > before[0]);
  await page.keyboard.type("/hal\n");
  assert.equal(await heading(page), "Hall");
  await page.locator(".details").getByRole("button", { name: "arch" }).press("Enter");
  assert.equal((await focused())[0], "arch");
});

test("on a phone, two fingers zoom, one scrolls the page, and a tap shows a room", async (t) => {
  const page = await report(t, ROW, ["run"], PHONE);
  const touches = await page.context().newCDPSession(page);
  const swipe = async (fingersAt) => {
    for (let step = 0; step <= 10; step++) {
      const touchPoints = fingersAt(step).map(([x, y], id) => ({ x, y, id }));
      await touches.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
      await painted(page);
    }
    await touches.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  await page.touchscreen.tap(...(await onMap(page, [60, 5])));
  assert.equal(await heading(page), "Wet");
  const side = await page.locator(".side").boundingBox();
  assert.ok(side.y + side.height < PHONE.viewport.height && (await page.locator("output").boundingBox()).y >= 0);

  const width = async () => (await onMap(page, [10, 0]))[0] - (await onMap(page, [0, 0]))[0];
  const [before, [x, y]] = [await width(), await onMap(page, [40, 15])];
  await swipe((step) => [
    [x, y - 40 - 4 * step],
    [x, y + 40 + 4 * step],
  ]);
  assert.ok(Math.abs((await width()) / before - 2) < 0.05);
  assert.equal(await page.evaluate(() => visualViewport.scale), 1);
  const top = await page.evaluate(() => scrollY);
  await swipe((step) => [[x, y - 12 * step]]);
  assert.ok((await page.evaluate(() => scrollY)) > top + 50);
});

test("smoke is dark, chlorine green and water blue, and the players see only what they could", async (t) => {
  const page = await report(t, ROW, ["run"]);
  await page.getByRole("slider").press("End");
  const colours = async () => Promise.all([0, 20, 40, 60, 80].map((x) => colourAt(page, [x + 2.5, 7.5])));
  const [clear, smoky, green, wet, unseen] = await colours();
  assert.ok(
    Math.min(...clear) > 190 && Math.max(...smoky) < 110 && Math.max(...smoky) - Math.min(...smoky) < 15,
    `${clear} ${smoky}`,
  );
  assert.ok(green[1] > green[0] && green[1] > green[2] + 60 && wet[2] > wet[0] + 60 && unseen[0] < clear[0] - 30);
  assert.match(await page.locator(".key").innerText(), /smoke[^]*nerve gas[^]*water[^]*secret door/);

  await press(page, "Players’ view");
  await page.evaluate(() => window.painted.clear());
  await find(page, "Clear");
  const seen = await colours();
  assert.deepEqual(seen[2], green);
  assert.ok(Math.abs(seen[4][0] - clear[0]) < 8 && Math.max(...(await colourAt(page, [0, 24]))) < 110);
  const labels = await page.evaluate(() => [...window.painted.keys()]);
  assert.ok(labels.includes("A") && !labels.some((label) => ["Z", "S", "Vault"].includes(label)), labels);
  assert.doesNotMatch(await page.locator("body").innerText(), /Zombie|secret|nerve|Vault/);
  await press(page, "Explored only");
  assert.ok(Math.max(...(await colourAt(page, [62.5, 7.5]))) < 110);
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save picture")]);
  assert.equal(fs.readFileSync(await saved.path()).toString("latin1", 1, 4), "PNG");
});

for (const [reducedMotion, moves] of [
  ["no-preference", true],
  ["reduce", false],
]) {
  test(`draughts ${moves ? "move" : "are still when motion is reduced"}`, async (t) => {
    const page = await report(t, ROW, ["run"], { ...DESK, reducedMotion });
    const picture = () => painted(page).then(() => page.evaluate("viewer.map.draughtPen.canvas.toDataURL()"));
    const first = await picture();
    await page.waitForTimeout(200);
    assert.equal((await picture()) !== first, moves);
  });
}

test("a picture lies under its level, at its scale and offset", async (t) => {
  const text = `Scenario(duration: 1, picture: (file: "map.png", cell_pixels: 50, cell: 10, offset: (-40, -10)),
    rooms: [(name: "Hall", size: (80, 20, 10), position: (0, 0)), (name: "Cellar", size: (80, 20, 10), position: (0, 0), elevation: -20)])`;
  const page = await open(t, desk({ "s.ron": text, "map.png": await plainPicture("#ff00ff") }).report("run", "s.ron"));
  await until(page, "viewer.picture");
  assert.deepEqual(await colourAt(page, [-3, 6]), [255, 0, 255]);
  assert.ok((await colourAt(page, [3, 6]))[1] > 190);
  await page.getByLabel("Level", { exact: true }).selectOption("Level at -20 ft");
  const box = await page.locator(".surface").boundingBox();
  await painted(page);
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2 + 30);
  assert.equal(await heading(page), "Cellar");
});

test("a chart gives its values under the pointer, and any collapse can be watched", async (t) => {
  const sweep = await report(t, CELL, ["sweep", "--over", "arch.width=0.1,1,4"]);
  const plot = await sweep.locator(".card .plot").first().boundingBox();
  await sweep.mouse.move(plot.x + plot.width - 30, plot.y + 50);
  assert.match(await sweep.locator(".card .readout").first().innerText(), /^4 ft\nair left: [\d.]+%$/);
  assert.match(
    await sweep.locator(".card figcaption").first().innerText(),
    /goal[^]*every goal is met[^]*✗ goal missed/,
  );

  const falls = await report(t, CELL, ["whatif", "--cave-in", "each", "--trials", "20"]);
  await falls.getByLabel("Trial", { exact: true }).selectOption("No collapse");
  await find(falls, "arch");
  assert.match(await details(falls), /door, open[^]*cuts off nobody, and on average kills or dooms 1 more/);
  await press(falls, "Watch it fall");
  assert.match(await falls.locator(".latest").textContent(), /Ada dies/);
});

const PAGES = [
  [ROW, ["run"]],
  [CELL, ["odds", "--variant", "fall", "--trials", "5"]],
  [CELL, ["whatif", "--trials", "20"]],
  [CELL, ["whatif", "--cave-in", "each", "--trials", "20"]],
  [CELL, ["sweep", "--over", "arch.width=0.1..4:4"]],
  [CELL, ["sweep", "--over", "arch.width=0.1,1,4", "--over", "arch.height=2,7"]],
  [CELL, ["tune"]],
];
for (const [text, words] of PAGES) {
  test(`the report of ${words.join(" ")} is accessible, at both sizes and in both themes`, async (t) => {
    const address = desk({ "s.ron": text }).report(...words, "s.ron");
    for (const size of [DESK, PHONE]) {
      const page = await open(t, address, size);
      await isAccessible(page);
      await press(page, "Light or dark");
      for (let step = 0; step < 3; step++) await press(page, "Zoom out");
      await page.evaluate(() => scrollTo(0, 0));
      await isAccessible(page);
      await page.close();
    }
  });
}
