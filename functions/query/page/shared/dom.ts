export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | undefined>;

/** Builds an element from `tag.class.class`. Strings only ever become text nodes, so stored markup stays text. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as Tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

function present(children: readonly Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

/** What tells a link or a button from the others after it has been drawn again. */
function selectorOf(control: Element | null): string | undefined {
  const name = ['href', 'data-lane'].find((attribute) => control?.hasAttribute(attribute));
  return name && `[${name}="${CSS.escape(control?.getAttribute(name) ?? '')}"]`;
}

/** Leaves the element alone when nothing has changed, so that a poll keeps the selection. The focus is always kept. */
export function update(element: Element, ...children: Child[]): void {
  const next = h('div', {}, ...children);
  if (next.innerHTML === element.innerHTML) return;
  const focused = element.contains(document.activeElement) && selectorOf(document.activeElement);
  element.replaceChildren(...next.childNodes);
  if (focused) element.querySelector<HTMLElement>(focused)?.focus({ preventScroll: true });
}
