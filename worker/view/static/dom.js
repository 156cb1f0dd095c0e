// Building elements. Strings only ever become text nodes, so a title cannot become markup.

export const byId = (id) => document.getElementById(id);

/** Falsy children are left out, so that a condition can guard one. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

/** Leaves alone each child that is as it was, so that selected text stays selected, and nothing is read out again. */
export function fill(parent, ...children) {
  const old = [...parent.childNodes];
  const wanted = [...element("div", "", ...children).childNodes];
  arrange(
    parent,
    wanted.map((node, at) => (node.isEqualNode(old[at] ?? null) ? old[at] : node)),
  );
}

/** Makes `nodes` the children of `parent`, moving as few as it can, so that focus and clicks survive. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** A link, or null unless the address is a web page's: a sender could write `javascript:`. */
export function webLink(address) {
  if (!address || !URL.canParse(address)) return null;
  const { href, hostname, protocol } = new URL(address);
  if (protocol !== "https:" && protocol !== "http:") return null;
  const attributes = { href, title: hostname, ariaLabel: hostname, target: "_blank", rel: "noopener noreferrer" };
  return Object.assign(element("a", "", "↗"), attributes);
}
