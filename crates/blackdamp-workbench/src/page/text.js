// The Text tab: the scenario's RON, beside the map.

/** Text is sent once the user has stopped typing for this long. */
const TYPING_MS = 600;

class TextEditor {
  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.file = "";
    /** The file's text as the workbench last had it, which is what the user is changing. */
    this.base = "";
    this.error = "";
    this.timer = 0;
    const input = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.send(), TYPING_MS);
    };
    this.area = html("textarea", {
      "aria-label": "The scenario as RON",
      spellcheck: "false",
      wrap: "off",
      input,
      change: () => this.send(),
    });
  }

  /** A text area has only line feeds, so a file's own line ends are put back. */
  get typed() {
    return this.base.includes("\r\n") ? this.area.value.replaceAll("\n", "\r\n") : this.area.value;
  }

  get isAhead() {
    return this.area.value !== this.base.replace(/\r\n?/g, "\n");
  }

  async send() {
    clearTimeout(this.timer);
    if (!this.isAhead) return;
    let text = "";
    await this.bench.act(
      () => (this.isAhead ? { text: { file: this.file, was: this.base, text: (text = this.typed) } } : null),
      {
        showsErrors: false,
        then: ({ refused }) => {
          this.error = refused?.wrong?.full ?? "";
          if (!refused && text) this.base = text;
        },
      },
    );
  }

  /** Shows a file as the workbench has it, unless that would lose something typed. @param {TableState} state @param {string} file */
  show({ texts, name }, file = this.file, discards = false) {
    const shown = file in texts ? file : name;
    if (this.isAhead && shown === this.file && !discards) return;
    [this.file, this.base, this.error] = [shown, texts[shown], ""];
    const { scrollTop, selectionStart } = this.area;
    if (!this.isAhead) return;
    Object.assign(this.area, { value: this.base, selectionStart, selectionEnd: selectionStart, scrollTop });
  }

  /** @param {TableState} state @returns {Child[]} */
  panel(state) {
    const names = Object.keys(state.texts);
    const open = (/** @type {string} */ file, discards = false) => {
      this.show(state, file, discards);
      this.bench.viewer.draw();
    };
    const error = this.error || state.problems?.wrong?.full;
    return [
      html("div", { class: "row spread" }, [
        menu("File", names, names.indexOf(this.file), (index) => open(this.isAhead ? this.file : names[index])),
        available("Discard what is not taken", this.isAhead, () => open(this.file, true)),
      ]),
      held(this.area),
      error && html("pre", { class: "bad", role: "alert", tabindex: 0 }, [error]),
    ];
  }
}
