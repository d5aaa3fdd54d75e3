// Scrolling through a text of which only a part is drawn. Padding stands for the rest, by its share of the characters.

/** @typedef {{ place: number, offset: number }} Anchor */

export class Scroller {
  asking = false;
  asked = "";
  followed = "";
  placed = false;

  // `ask` gets the first character that is wanted in view, and how many fit.
  /** @param {HTMLElement} element @param {(wanted: string) => void} ask */
  constructor(element, ask) {
    this.element = element;
    this.ask = ask;
    element.addEventListener("scroll", () => this.askIfNeeded());
  }

  get flow() {
    return this.element.querySelector(".tv-flow");
  }

  get extent() {
    const { start, end } = this.flow.dataset;
    const length = +this.element.querySelector("[data-length]").dataset.length;
    return { start: +start, end: +end, length, perCharacter: this.flow.offsetHeight / Math.max(1, +end - +start) };
  }

  // All the tokens of a fork count as standing at its top.
  /** @param {HTMLElement} element */
  topOf(element) {
    return (element.closest(".tv-fork") ?? element).getBoundingClientRect().top - this.element.getBoundingClientRect().top;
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
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    if (end < length && scrollTop + clientHeight >= scrollHeight - 1) return { place: length, offset: 0 };
    if (top > 0 && start > 0) return { place: Math.max(0, start - top / perCharacter), offset: 0 };
    if (top + height < 0) return { place: Math.min(length, end - (top + height) / perCharacter), offset: 0 };
    const token = [...this.flow.querySelectorAll("[data-low]")].find((each) => this.topOf(each) >= 0);
    return token ? { place: +token.dataset.low, offset: this.topOf(token) } : { place: end, offset: 0 };
  }

  // Called after each drawing, with the anchor from before it.
  /** @param {Anchor} anchor */
  settle(anchor) {
    if (!this.flow) return;
    const { start, end, length, perCharacter } = this.extent;
    this.element.querySelector(":scope > :first-child").style.height = `${start * perCharacter}px`;
    this.element.querySelector(":scope > :last-child").style.height = `${(length - end) * perCharacter}px`;
    const follow = this.element.querySelector("[data-length]").dataset.follow;
    if (follow !== this.followed) {
      this.followed = follow;
      this.reveal(+follow.split(" ")[0], anchor);
    } else if (anchor) {
      this.restore(anchor);
    }
  }

  /** @param {Anchor} anchor */
  restore({ place, offset }) {
    const { start, end, perCharacter } = this.extent;
    const token = start <= place && place <= end && this.tokenAt(place);
    this.element.scrollTop += token ? this.topOf(token) - offset : this.topOf(this.flow) + (place - start) * perCharacter;
  }

  /** @param {number} place @param {Anchor} anchor */
  reveal(place, anchor) {
    const { start, end } = this.extent;
    if (anchor && start <= anchor.place && anchor.place <= end) this.restore(anchor);
    const token = this.tokenAt(place);
    if (!token) return;
    const above = this.topOf(token) - 4;
    const below = above + (token.closest(".tv-fork") ?? token).getBoundingClientRect().height + 10 - this.element.clientHeight;
    this.element.scrollTop += Math.min(above, Math.max(0, below));
  }

  askIfNeeded() {
    if (!this.flow || this.asking) return;
    const { start, end, length, perCharacter } = this.extent;
    const [top, view] = [this.topOf(this.flow), this.element.clientHeight];
    const short = (start > 0 && top > -20) || (end < length && top + this.flow.offsetHeight < view + 20);
    const wanted = `${Math.round(this.anchor().place)} ${Math.ceil(view / perCharacter)}`;
    if (!short || wanted === this.asked) return;
    Object.assign(this, { asking: true, asked: wanted });
    this.ask(wanted);
  }

  answered() {
    this.asking = false;
    this.askIfNeeded();
  }
}
