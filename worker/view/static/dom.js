// Building elements. Strings only ever become text nodes, so a title cannot become markup.

export const byId = (id) => document.getElementById(id);

/** Falsy children are left out, so that a condition can guard one. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter(Boolean));
}

/** Leaves an unchanged live region alone, so that screen readers do not repeat it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** A link, or null unless the address is a web page's: a sender could write `javascript:`. */
export function webLink(address, text) {
  if (!address || !URL.canParse(address)) return null;
  const url = new URL(address);
  if (url.protocol !== "https:" && url.protocol !== "http:") return null;
  const link = element("a", "", text ?? `${url.hostname} ↗`);
  return Object.assign(link, { href: url.href, title: url.hostname, target: "_blank", rel: "noopener noreferrer" });
}

/** Makes `nodes` the children of `parent`, moving as few as it can, so that focus and clicks survive. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}
