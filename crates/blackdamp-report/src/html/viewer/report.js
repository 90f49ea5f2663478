// A report carries its page with it.

const viewer = new Viewer();
viewer.load(JSON.parse(document.getElementById("data")?.textContent ?? ""));
