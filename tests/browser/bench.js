// Times the pages, and prints the table in docs/performance.md. BLACKDAMP_MAP names a map to use in place of the made-up one.

import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { DESK, browser, cleanUp, desk, painted, press, serve, standalone, until } from "./support.js";

/** Rooms in rows, each with a door to the next and some with one to the row below. */
function dungeon(count) {
  const columns = Math.ceil(Math.sqrt(1.5 * count));
  const all = [...Array(count).keys()];
  const door = (a, b) =>
    `(name: "door ${a}-${b}", from: "Room ${a + 1}", to: "Room ${b + 1}", kind: Door(width: 4, height: 7))`;
  const rooms = all.map(
    (at) =>
      `(name: "Room ${at + 1}", size: (${20 + 10 * (at % 2)}, 20, 10), position: (${40 * (at % columns)}, ${30 * Math.floor(at / columns)}))`,
  );
  const vents = all.flatMap((at) =>
    [
      (at + 1) % columns && at + 1 < count ? [door(at, at + 1)] : [],
      at % 5 === 0 && at + columns < count ? [door(at, at + columns)] : [],
    ].flat(),
  );
  const mouths = [
    ["West", 1],
    ["East", count],
  ].map(
    ([way, room]) =>
      `(name: "${way} mouth", from: "outside", to: "Room ${room}", kind: Passage(width: 5, height: 7), facing: ${way})`,
  );
  return `Scenario(duration: "24h", rooms: [\n${rooms.join(",\n")}], vents: [\n${[...vents, ...mouths].join(",\n")}])`;
}

const STORY = `Scenario(include: ["map.ron"], duration: "7 days", surface: (wind_mph: 5),
  creatures: [(name: "Delver", count: 5, room: "Room 3", party: "delvers", hp: 20), (name: "Orc", count: 30, room: "Room 60", party: "orcs", species: "orc")],
  fires: [(name: "torch", carried_by: "Delver 1", kind: Torch, burns_for: "1h"), (name: "hearth", room: "Room 40", kind: Campfire)],
  gas_sources: [(name: "seep", room: "Room 90", gas: "blackdamp", cfm: 2)],
  events: [(at: "1h", action: Release(room: "Room 20", gas: "chlorine", strength: 5))])`;

function story(rooms, text = STORY) {
  const files = desk({ "map.ron": dungeon(rooms), "s.ron": text });
  if (process.env.BLACKDAMP_MAP && rooms === 245)
    files.run("import", process.env.BLACKDAMP_MAP, "--out", "map.ron", "--force");
  return files;
}

const row = (name, value) => console.log(`| ${name} | ${value} |`);

/** Frames a second over three seconds, in each of which `step` is called. */
function frameRate(page, step) {
  return page.evaluate(`new Promise((done) => {
    const start = performance.now();
    let frames = 0;
    const next = (time) => {
      ${step};
      if (time - start < 3000) requestAnimationFrame(next, frames++);
      else done(Math.round(frames / 3));
    };
    requestAnimationFrame(next);
  })`);
}

/** The best of three times, in ms, from asking for a page until `ready` is done. */
async function openingTime(address, ready) {
  const times = [];
  for (let run = 0; run < 3; run++) {
    const page = await browser.newPage(DESK);
    const start = performance.now();
    await page.goto(address);
    await ready(page);
    times.push(performance.now() - start);
    await page.close();
  }
  return Math.round(Math.min(...times));
}

async function reports() {
  const page = await browser.newPage(DESK);
  await page.goto(story(245).report("run", "s.ron"));
  const pan = "viewer.map.move(12 * Math.cos(time / 400), 6 * Math.sin(time / 300), 1)";
  for (const zoom of ["whole", "zoomed in 3 times"]) {
    await page.evaluate("viewer.go(viewer.trial.moments.length - 100)");
    await press(page, "Play");
    row(
      `245 rooms, ${zoom}: frames a second, playing / playing and panning`,
      `${await frameRate(page, "")} / ${await frameRate(page, pan)}`,
    );
    await press(page, "Pause");
    await page.evaluate("viewer.map.move(0, 0, 3)");
  }
  await page.close();
  const large = story(5000, STORY.replace("7 days", "24h")).report("run", "s.ron");
  row("A report of 5,000 rooms: ms to open", await openingTime(large, painted));
}

/** The ms from each click until its answer is painted, through a week by the hour, by kind of click. */
async function clicks(page) {
  await until(page, "Workbench.current.state?.page?.settings[0].map.rooms.length > 1");
  // A user reads the first odds before playing.
  await until(page, "Workbench.current.asker.isFresh");
  await page.waitForTimeout(2000);
  const times = {};
  const time = async (kind, act) => {
    const ms = await page.evaluate(`(async () => {
      const start = performance.now();
      const { refused } = await Workbench.current.act(${JSON.stringify(act)});
      if (refused) throw new Error(JSON.stringify(refused));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      return performance.now() - start;
    })()`);
    (times[kind] ??= []).push(ms);
  };
  const order = (action, values) => ({ do: { action, values } });
  for (let hour = 0; hour < 7 * 24; hour++) {
    await time("+ hour", { advance: "hour" });
    if (hour % 12 !== 10) continue;
    // Long enough for the odds to be under way, as they are between a user's clicks.
    await page.waitForTimeout(400);
    const room = `Room ${1 + (hour % 80)}`;
    await time("an action", order("Damage", { who: "Delver 2", amount: "1" }));
    await time("an action", order("Release", { room, gas: hour < 99 ? "ammonia" : "arsine" }));
    await time("undo", "undo");
    await time("a new monster", {
      add: { kind: "creature", name: `Ghoul ${hour}`, drawn: [["room", `"${room}"`]], typed: { party: "dead" } },
    });
  }
  return Object.entries(times).map(([kind, all]) => {
    const sorted = all.map(Math.round).sort((a, b) => a - b);
    return `${kind} ${sorted[sorted.length >> 1]} / ${sorted.at(-1)}`;
  });
}

async function workbenches() {
  const files = story(245);
  const server = await serve(files, "s.ron", "--port", "0");
  const address = pathToFileURL(standalone).href;
  for (const [name, url] of [
    ["serve", server.address],
    ["stand-alone", address],
  ]) {
    const page = await browser.newPage(DESK);
    await page.goto(url);
    if (url === address) await page.locator("[type=file]").setInputFiles(["s.ron", "map.ron"].map(files.at));
    row(`${name}: ms for a click in a week on 245 rooms, median / slowest`, (await clicks(page)).join("; "));
    await page.close();
  }
  await server.stop();
  const bytes = fs.readFileSync(standalone);
  row(
    "The stand-alone file: MB, as it is / gzipped",
    [bytes, gzipSync(bytes)].map(({ length }) => (length / 1e6).toFixed(2)).join(" / "),
  );
  row(
    "The stand-alone file: ms until it is ready",
    await openingTime(address, (page) => until(page, "Workbench.current?.state")),
  );
}

console.log("| Page | Figure |\n|---|--:|");
if (process.argv[2] !== "workbench") await reports();
await workbenches();
await cleanUp();
