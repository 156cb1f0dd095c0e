// What the reader is looking at. It is kept in the page's address, so it can be shared, reloaded and gone back to.

const DEFAULTS = { feed: "", pane: "now", view: "map", since: "", q: "", story: "", document: "" };

export function readAddress() {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, query.get(name) ?? usual]));
}

/** With `replace`, Back passes over the address that this one replaces. */
export function writeAddress(address, replace) {
  const query = new URLSearchParams(Object.entries(address).filter(([name, value]) => value !== DEFAULTS[name]));
  try {
    history[replace ? "replaceState" : "pushState"](null, "", query.size ? `?${query}` : location.pathname);
  } catch {
    // A saved page in a preview frame has no address to change.
  }
}
