// A report carries its page with it. Without one, this is the workbench.

/** @type {Page | null} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "null");
const viewer = report ? new Viewer() : new Workbench().viewer;
document.body.append(viewer.element);
if (report) viewer.load(report);
