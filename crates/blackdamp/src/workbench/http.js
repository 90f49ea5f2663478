// Carries the workbench's requests to `blackdamp serve`.

/** @returns {Engine} */
function connectToServer() {
  /** @param {string} path @param {unknown} body @param {AbortSignal} [signal] */
  async function post(path, body, signal) {
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal }).catch(() => {
      throw new Error("The workbench has stopped. Start `blackdamp serve` again, and the game will go on.");
    });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  }
  return {
    savesByDownload: false,
    warning: "",
    request: (request) => post("act", request),
    async ask(asking, signal) {
      const name = crypto.randomUUID();
      const cancel = () => post("cancel", name).catch(() => {});
      signal.addEventListener("abort", cancel);
      return post("ask", [name, asking], signal).finally(() => signal.removeEventListener("abort", cancel));
    },
  };
}

Workbench.start(connectToServer());
