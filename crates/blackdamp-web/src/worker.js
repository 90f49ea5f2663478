// A worker that holds one instance of the simulator. Its first message is the compiled module, and the rest are JSON.

/** @typedef {{ memory: WebAssembly.Memory, message_buffer(length: number): number, answer_message(): number, reply_length(): number }} Simulator */

/** @type {Promise<Simulator> | undefined} */
let starting;

/**
 * Some libraries are linked to wasm-bindgen for a clock, random numbers or tasks, none of which the simulator uses.
 * @param {WebAssembly.Module} module
 */
function unusedImports(module) {
  /** @type {WebAssembly.Imports} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module))
    (imports[from] ??= {})[name] = () => {
      throw new Error(`it called ${name}`);
    };
  return imports;
}

/** @param {MessageEvent<WebAssembly.Module | string>} event */
onmessage = async ({ data }) => {
  if (typeof data !== "string") {
    starting = WebAssembly.instantiate(data, unusedImports(data)).then(
      ({ exports }) => /** @type {Simulator} */ (exports),
    );
    return;
  }
  try {
    const simulator = /** @type {Simulator} */ (await starting);
    // An address over 2 GB arrives as a negative number. Any call may move the memory.
    const bytesAt = (/** @type {number} */ address, /** @type {number} */ length) =>
      new Uint8Array(simulator.memory.buffer, address >>> 0, length);
    const message = new TextEncoder().encode(data);
    bytesAt(simulator.message_buffer(message.length), message.length).set(message);
    postMessage(new TextDecoder().decode(bytesAt(simulator.answer_message(), simulator.reply_length())));
  } catch (error) {
    postMessage(JSON.stringify({ failed: `The simulator stopped: ${error}`, crashed: true }));
  }
};
