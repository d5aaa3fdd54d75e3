// Scrolling through a text of which only a part is drawn. Padding stands for the rest, by its share of the characters.

/** @typedef {{ place: number, offset: number }} Anchor */

const TALLEST = 260; // pixels

export class Scroller {
  asking = false;
  asked = "";
  followed = "";

  // `ask` gets the first character that is wanted in view, and how many fit.
  /** @param {HTMLElement} pane @param {(wanted: string) => void} ask */
  constructor(pane, ask) {
    this.pane = pane;
    this.ask = ask;
    pane.addEventListener("scroll", () => this.askIfNeeded());
  }

  // A short text has none: it is drawn whole.
  get flow() {
    return this.pane.querySelector("[data-length] .tv-flow");
  }

  get extent() {
    const { start, end } = this.flow.dataset;
    const length = +this.pane.querySelector("[data-length]").dataset.length;
    return { start: +start, end: +end, length, perCharacter: this.flow.offsetHeight / Math.max(1, +end - +start) };
  }

  // A token counts as standing at the top of its word, whatever its row.
  /** @param {HTMLElement} element */
  topOf(element) {
    return (element.closest(".tv-column, .tv-word") ?? element).offsetTop - this.pane.scrollTop;
  }

  /** @param {number} place */
  tokenAt(place) {
    const tokens = [...this.flow.querySelectorAll("[data-low]")];
    return tokens.find((token) => +token.dataset.high > place) ?? tokens.at(-1);
  }

  // The place in the text at the top of the view, and how far below the top its token stands.
  anchor() {
    if (!this.flow) return null;
    const { start, end, length, perCharacter } = this.extent;
    const [top, height] = [this.topOf(this.flow), this.flow.offsetHeight];
    const { scrollTop, scrollHeight, clientHeight } = this.pane;
    if (end < length && scrollTop + clientHeight >= scrollHeight - 1) return { place: length, offset: 0 };
    if (top > 0 && start > 0) return { place: Math.max(0, start - top / perCharacter), offset: 0 };
    if (top + height < 0) return { place: Math.min(length, end - (top + height) / perCharacter), offset: 0 };
    const token = [...this.flow.querySelectorAll("[data-low]")].find((each) => this.topOf(each) >= 0);
    return token ? { place: +token.dataset.low, offset: this.topOf(token) } : { place: end, offset: 0 };
  }

  // Called after each drawing, with the anchor from before it.
  /** @param {Anchor} anchor */
  settle(anchor) {
    const padded = this.pane.querySelector("[data-region]");
    this.pane.classList.toggle("tv-scrolling", Boolean(this.flow));
    if (!this.flow || !this.pane.clientWidth) return padded.removeAttribute("style");
    const { start, end, length, perCharacter } = this.extent;
    const line = this.pane.querySelector(".tv-column")?.offsetHeight ?? Number.parseFloat(getComputedStyle(this.flow).lineHeight);
    this.pane.style.setProperty("--tv-height", `${Math.max(2, Math.floor(TALLEST / line)) * line}px`);
    padded.style.padding = `${start * perCharacter}px 0 ${(length - end) * perCharacter}px`;
    const { follow } = this.pane.querySelector("[data-length]").dataset;
    if (anchor) this.restore(anchor);
    if (follow !== this.followed) this.reveal(Number.parseFloat(follow), line);
    this.followed = follow;
    this.askIfNeeded();
  }

  /** @param {Anchor} anchor */
  restore({ place, offset }) {
    const { start, end, perCharacter } = this.extent;
    const token = start <= place && place <= end && this.tokenAt(place);
    this.pane.scrollTop += token ? this.topOf(token) - offset : this.topOf(this.flow) + (place - start) * perCharacter;
  }

  // No further than it must, and by whole lines.
  /** @param {number} place @param {number} line */
  reveal(place, line) {
    const token = this.tokenAt(place);
    if (token) this.pane.scrollTop += Math.min(this.topOf(token), Math.max(0, this.topOf(token) + line - this.pane.clientHeight));
  }

  askIfNeeded() {
    if (!this.flow || this.asking) return;
    const { start, end, length, perCharacter } = this.extent;
    const [top, view] = [this.topOf(this.flow), this.pane.clientHeight];
    if (!(start > 0 && top > 1) && !(end < length && top + this.flow.offsetHeight < view + 1)) return;
    const wanted = `${Math.round(this.anchor().place)} ${Math.ceil(view / perCharacter)}`;
    if (wanted === this.asked) return;
    Object.assign(this, { asking: true, asked: wanted });
    this.ask(wanted);
  }

  answered() {
    this.asking = false;
    this.askIfNeeded();
  }
}
