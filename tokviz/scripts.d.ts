// What the type checker cannot see from the scripts: the elements that Python writes, and what a host provides.

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

interface ParentNode {
  querySelector(selectors: ".tv-slider" | "input[data-action]"): HTMLInputElement;
  querySelector(selectors: string): HTMLElement;
  querySelectorAll(selectors: "[data-trait]"): NodeListOf<HTMLInputElement>;
  querySelectorAll(selectors: string): NodeListOf<HTMLElement>;
}

interface Element {
  closest(selectors: string): HTMLElement;
}

interface HTMLElement {
  addEventListener<Name extends keyof HTMLElementEventMap>(
    type: Name,
    listener: (event: HTMLElementEventMap[Name] & { target: Control }) => void,
  ): void;
}

interface KeyboardEvent {
  readonly target: HTMLElement;
}

interface Window {
  _JUPYTERLAB?: Record<string, object>;
}

/** The part of anywidget's model that widget.js uses. The site's front page has a class for it. */
interface WidgetModel {
  // biome-ignore lint/suspicious/noExplicitAny: each widget has traits of its own
  get(name: string): any;
  set(name: string, value: unknown): void;
  on(type: string, listener: (message: Reply) => void): void;
  save_changes(): void;
  send(message: object): void;
  whileWaiting?: string;
  widget_manager?: { kernel?: Record<"statusChanged" | "disposed", Signal> };
}

type KernelWatcher = (kernel: unknown, state?: string) => void;
type Signal = Record<"connect" | "disconnect", (slot: KernelWatcher) => void>;
type Reply = { action?: string; ok: boolean; file?: { name: string; text: string; about: string } };
