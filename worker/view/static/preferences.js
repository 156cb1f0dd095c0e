// What the browser keeps for the reader. It outlasts the tab where the browser allows that.

const unstored = new Map();

export function recall(name) {
  try {
    return unstored.get(name) ?? localStorage.getItem(`wirecluster.${name}`);
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(`wirecluster.${name}`, value);
  } catch {
    unstored.set(name, value);
  }
}
