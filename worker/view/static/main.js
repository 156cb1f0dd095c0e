// Starts the page, and connects its controls, its keys and the browser's events to the desk.

import { readAddress, writeAddress } from "./address.js";
import { Desk } from "./desk.js";
import { byId, fill } from "./dom.js";
import { recall, remember } from "./preferences.js";
import { SavedFeed } from "./saved.js";
import { ask, signIn } from "./server.js";
import { switchLanguage, translatePage } from "./words.js";

const UNATTENDED_MILLISECONDS = 120_000; // then nobody is reading, as on a wall, and new items come in by themselves
const AWAY_MILLISECONDS = 300_000; // a tab that was hidden for this long begins a new visit
const POLLS_FOR_EACH_REFRESH = 30;

const savedWindow = JSON.parse(byId("saved").textContent);
const desk = new Desk(savedWindow && new SavedFeed(savedWindow), afterPoll);
const { map, lists } = desk.panes;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
let [touched, hiddenSince, polls] = [Date.now(), Date.now(), 0];

function listFeeds(names) {
  const all = [...new Set([...names, desk.address.feed])].sort();
  fill(byId("feed"), ...all.map((name) => new Option(name, name)));
  byId("feed").value = desk.address.feed;
}

function afterPoll({ trouble }) {
  const { story, q } = desk.address;
  if (Date.now() - touched > UNATTENDED_MILLISECONDS && !story && !q) {
    for (const list of Object.values(lists)) if (list.outdated && !list.pane.scrollTop) list.accept();
    map.accept();
  }
  if (trouble === "noToken") return fill(byId("feed"));
  if (polls++ % POLLS_FOR_EACH_REFRESH && byId("feed").value === desk.address.feed) return;
  desk.show(); // ages grow
  ask("api/feeds").then(listFeeds, () => listFeeds([])); // a user who may not list keys still has this feed
}

function setTheme(theme = recall("theme") ?? (systemDark.matches ? "dark" : "light")) {
  document.documentElement.dataset.theme = theme;
  if (map.layout) map.repaint();
}

function setQuery(q) {
  const covered = q && matchMedia("(max-width: 760px)").matches; // on a phone, a story would hide the results
  desk.go({ q, ...(covered && { story: "", document: "" }) }, { replace: Boolean(q && desk.address.q) });
}

const focusList = () => lists[desk.panes.current].list.focus({ preventScroll: true });

const BUTTONS = {
  "zoom-in": () => map.camera.zoomBy(1.5),
  "zoom-out": () => map.camera.zoomBy(1 / 1.5),
  "zoom-fit": () => map.camera.fit(),
  close() {
    desk.choose({});
    focusList();
  },
  theme() {
    remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    setTheme();
  },
  language() {
    switchLanguage();
    translatePage();
    desk.show();
    map.repaint();
  },
};

const SHORTCUTS = {
  "/": () => byId("search").select(),
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS["zoom-fit"],
  g: () => desk.go({ view: desk.address.view === "grid" ? "map" : "grid" }),
  t: () => desk.go({ pane: desk.address.pane === "topics" ? "now" : "topics" }) ?? focusList(),
  Escape({ target }) {
    const selected = !byId("story").hidden || desk.topic !== undefined;
    if (selected && !(target === byId("search") && desk.address.q)) BUTTONS.close();
    else setQuery("");
  },
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
for (const button of document.querySelectorAll("button[name]")) {
  // Choosing a list means leaving the search's results, which lie over it.
  const leaving = button.name === "pane" && button.value !== "map" ? { q: "" } : {};
  button.onclick = () => desk.go({ [button.name]: button.value, ...leaving });
}
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("sign-in").open) return;
  if (event.target === byId("search") && ["Enter", "ArrowDown"].includes(event.key)) return focusList();
  if (!SHORTCUTS[event.key] || (event.target.matches("input, select") && event.key !== "Escape")) return;
  event.preventDefault();
  SHORTCUTS[event.key](event);
};
// Pinyin that is still being typed is not a query yet.
byId("search").oninput = (event) => event.isComposing || setQuery(event.target.value);
byId("search").addEventListener("compositionend", (event) => setQuery(event.target.value));
byId("since").onchange = ({ target }) => desk.go({ since: target.value });
byId("feed").onchange = ({ target }) => desk.go({ feed: target.value, story: "", document: "" });
window.onpopstate = () => desk.arrive(readAddress());
systemDark.onchange = () => setTheme();
for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  addEventListener(type, () => (touched = Date.now()), { capture: true, passive: true });
}
document.onvisibilitychange = () => {
  if (!document.hidden && Date.now() - hiddenSince > AWAY_MILLISECONDS) desk.startVisit();
  touched = hiddenSince = Date.now();
};

document.body.classList.toggle("saved", Boolean(savedWindow));
setTheme();
translatePage();
const linkedToken = new URLSearchParams(location.search).get("token");
if (linkedToken && !savedWindow) {
  writeAddress(desk.address, true); // out of the address bar, where anyone who passes the screen could read it
  await signIn(linkedToken);
}
desk.open();
