// Drives the report and the workbench in Chromium. BLACKDAMP and CHROMIUM name the programs to use.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const binary = path.resolve(process.env.BLACKDAMP ?? "target/debug/blackdamp");
const onPath = (name) =>
  process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find(fs.existsSync);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath("chromium"),
  args: ["--disable-background-networking"],
});
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "blackdamp-"));
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

const NASTY = "</script><img src=x>";
const CELL = `Scenario(name: "${NASTY}", duration: "30h",
  rooms: [(name: "${NASTY}", size: (10, 10, 10)), (name: "Hall", size: (20, 20, 10), ventilation: Good)],
  vents: [(name: "arch", from: "Hall", to: "${NASTY}", kind: Door(width: 3, height: 7))],
  creatures: [(name: "Ada", room: "${NASTY}", hp: 8, con: 12)],
  variants: [(name: "fall", events: [(at: 0, action: CaveIn(target: "arch"))])],
  goals: [OxygenAbove(room: "${NASTY}", level: 0.99)], vary: [(field: "arch.width", from: 0.1, to: 9)])`;

const blackdamp = (...words) => execFileSync(binary, words, { cwd: folder, encoding: "utf8" });

/** Opens a page, and fails the test on any console error or any request to somewhere else. */
async function open(t, url) {
  const page = await browser.newPage();
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto(url);
  t.after(() => assert.deepEqual(faults, []));
  return page;
}

function report(t, ...words) {
  fs.writeFileSync(path.join(folder, "cell.ron"), CELL);
  blackdamp(...words, "cell.ron", "--html", "out.html");
  return open(t, pathToFileURL(path.join(folder, "out.html")).href);
}

async function serve(t, file) {
  const server = spawn(binary, ["serve", file, "--port", "0"], { cwd: folder });
  t.after(() => server.kill());
  const [greeting] = await once(server.stdout, "data", { signal: AbortSignal.timeout(20_000) });
  return { server, page: await open(t, String(greeting).match(/http:\S+/)[0]) };
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const reaches = (page, time) => page.locator("output").getByText(time, { exact: true }).waitFor();

test("a report scrubs, plays, and shows a chosen room with its name as text", async (t) => {
  const page = await report(t, "run", "--variant", "fall");
  assert.match(await page.locator("h1").textContent(), /is spent at 24h\. Ada dies from suffocation/);
  assert.equal(await page.locator("aside h2").textContent(), NASTY);
  assert.equal(await page.locator("img").count(), 0);
  await page.getByRole("button", { name: /is stale/ }).click();
  await reaches(page, "12h");
  assert.equal(await page.locator("aside h3").textContent(), "air left: 50%");
  await page.getByRole("slider").press("Home");
  assert.equal(await page.locator("aside h3").textContent(), "air left: 100%");
  await page.getByRole("button", { name: "Hall", exact: true }).press("Enter");
  assert.equal(await page.locator("aside h2").textContent(), "Hall");
  await press(page, "Play");
  await page.waitForFunction(() => document.querySelector("output").textContent !== "0m");
  const view = await page.locator(".map").getAttribute("viewBox");
  await press(page, "Zoom in");
  assert.notEqual(await page.locator(".map").getAttribute("viewBox"), view);
});

for (const [words, shows] of [
  [["odds", "--variant", "fall", "--trials", "50"], "Percent alive over time"],
  [["whatif", "--trials", "50"], "Compared on the same dice"],
  [["whatif", "--cave-in", "each"], "darker vents are worse to lose"],
  [["sweep", "--over", "arch.width=0.1..4:4"], "✗ goal missed"],
  [["sweep", "--over", "arch.width=1,4", "--over", "arch.height=2,7"], "arch.height →"],
  [["tune"], "Goals, before and after"],
]) {
  test(`the report of ${words.join(" ")}`, async (t) => {
    assert.ok((await (await report(t, ...words)).locator("main").textContent()).includes(shows));
  });
}

test("a report shows its doubts, and each variant in its own dungeon", async (t) => {
  const page = await report(t, "odds", "--variant", "fall", "--trials", "5");
  assert.match(await page.locator("header .warning").textContent(), /^Too few trials/);

  const lofty = `Scenario(duration: 9, rooms: [(name: "Cave", size: (9, 9, 7))],
    variants: [(name: "lofty", set: ["Cave.height=31"])])`;
  fs.writeFileSync(path.join(folder, "lofty.ron"), lofty);
  blackdamp("whatif", "lofty.ron", "--html", "lofty.html");
  const variants = await open(t, pathToFileURL(path.join(folder, "lofty.html")).href);
  assert.match(await variants.locator("aside").textContent(), /7 ft/);
  await variants.getByLabel("Trial", { exact: true }).selectOption("lofty");
  assert.match(await variants.locator("aside").textContent(), /31 ft/);
});

test("the workbench collapses a vent, takes a roll, undoes, reloads and resumes", async (t) => {
  const file = path.join(folder, "table.ron");
  fs.writeFileSync(file, CELL);
  const { server, page } = await serve(t, "table.ron");
  await page.getByText("Everyone lives in every trial").waitFor();
  await press(page, "arch");
  await press(page, "Collapse");
  await page.getByText("When Ada dies").waitFor();
  await page.getByLabel("Players roll their own dice").check();
  for (const time of ["12h", "24h", "24h 9m"]) {
    await press(page, "Next event");
    await reaches(page, time);
  }
  for (const [roll, hp] of [
    ["12", 8],
    ["13", 7],
  ]) {
    const entered = page.waitForResponse(/act$/);
    await page.getByLabel("Ada's roll for suffocation").fill(roll);
    await page.getByLabel("Ada's roll for suffocation").press("Enter");
    await entered;
    await press(page, "+ round");
    await reaches(page, "24h 10m");
    await page.getByText(`with ${hp} of 8 hp`).waitFor();
    await press(page, "Undo");
    await reaches(page, "24h 9m");
  }

  await press(page, "Redo");
  await reaches(page, "24h 10m");
  await press(page, "Undo");
  await reaches(page, "24h 9m");

  fs.writeFileSync(file, CELL.replace("hp: 8", "hpp: 8"));
  await page.getByText("did you mean `hp`?").waitFor();
  fs.writeFileSync(file, CELL.replace("hp: 8", "hp: 9"));
  await page.getByText("with 9 of 9 hp").waitFor();

  await page.close();
  server.kill();
  const again = (await serve(t, "table.ron")).page;
  await reaches(again, "24h 9m");
  await press(again, "+ round");
  await again.getByText("with 8 of 9 hp").waitFor();
  await again.close();
  assert.equal(fs.readFileSync(file, "utf8"), CELL.replace("hp: 8", "hp: 9"));
  assert.match(blackdamp("run", "table.game.ron"), /24h 10m +Ada begins to suffocate/);
});
