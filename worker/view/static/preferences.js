// The reader's choices, which outlast the tab where the browser allows it.

export function recall(name) {
  try {
    return localStorage.getItem(`wirecluster.${name}`);
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(`wirecluster.${name}`, value);
  } catch {
    // Storage is blocked, so the choice lasts until the page is closed.
  }
}
