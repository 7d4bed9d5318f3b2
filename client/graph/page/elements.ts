import type { PageRequest } from "../messages";

export type Send = (request: PageRequest) => void;

/** Strings among the children become text nodes, never markup. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

/** `key` tells the button from the others, so that it can take the focus back after a redraw. */
export function button(className: string, label: string, key: string, onClick: () => void): HTMLElement {
  const created = element("button", className, label);
  created.dataset.key = key;
  created.addEventListener("click", (event) => {
    event.stopPropagation();
    onClick();
  });
  return created;
}

export function titled(target: HTMLElement, title: string): HTMLElement {
  target.title = title;
  return target;
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Node[]): SVGElement {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, String(value));
  created.append(...children);
  return created;
}

/** Lets a long name wrap between its words, without adding a character to it. */
export function wrapping(target: HTMLElement): HTMLElement {
  const words = (target.textContent ?? "").split(/(?<=[_./])|(?<=\p{Ll})(?=\p{Lu})/u);
  target.replaceChildren(...words.flatMap((word) => [word, document.createElement("wbr")]));
  return target;
}
