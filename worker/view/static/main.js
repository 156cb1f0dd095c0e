// Holds what the reader has chosen, and keeps the panes in step with it and with the feed.

import { describe } from "./details.js";
import { byId, fill } from "./dom.js";
import { RecentHistory } from "./history.js";
import { follow } from "./live.js";
import { MapPane } from "./map.js";
import { recall, remember } from "./preferences.js";
import { showStatus } from "./status.js";
import { indexWindow, search } from "./stories.js";
import { showTicker } from "./ticker.js";
import { TreePane } from "./tree.js";
import { clock, say, switchLanguage, translatePage } from "./words.js";

const NOTHING = { clusters: [], documents: [] };

// A saved page starts with its `window`, and a live one with the name of its `feed`.
const start = JSON.parse(byId("start").textContent);
const state = { snapshot: null, pulse: null, selection: {}, found: null, grid: false, history: new RecentHistory() };

const map = new MapPane((story, item) => select(story, item, [tree]));
const tree = new TreePane((story, item) => select(story, item, [map]));

function select(story, item, others = []) {
  state.selection = { story, item };
  showSelection();
  for (const pane of others) pane.reveal(state.selection);
}

function showSelection() {
  const { index, selection, found, snapshot } = state;
  tree.show(state);
  map.highlight(selection, found);
  byId("card").hidden = !selection.story;
  if (selection.story) describe(byId("card"), selection.story, selection.item, { linked: true });
  const stories = found ? new Set([...found].map((each) => each.story.id)) : index.stories;
  const totals = [
    found ? say("matches", found.size) : say("documents", index.documents.length),
    say("storyCount", stories.size - stories.has(null)),
    snapshot?.seq && clock(snapshot.time),
  ];
  byId("totals").textContent = snapshot ? totals.filter(Boolean).join(" · ") : "";
}

function showAll() {
  const { index, snapshot } = state;
  byId("empty").hidden = !snapshot || index.documents.length > 0;
  byId("empty").textContent = say(snapshot?.seq === 0 ? "noWindow" : "empty");
  showSelection();
  showTicker(state.history.events, index.stories, (story) => select(story, null, [tree, map]));
  if (start.feed) showStatus(snapshot, state.pulse);
  map.show(index, state.grid);
}

function setWindow(snapshot, windows = [], continued = false) {
  if (!continued) state.history = new RecentHistory();
  state.history.add(windows);
  const index = indexWindow(snapshot ?? NOTHING);
  // A selected document is followed into whichever story it is in now.
  const item = index.documentsById.get(state.selection.item?.id);
  const story = item?.story ?? index.stories.get(state.selection.story?.id);
  Object.assign(state, { snapshot, index, selection: { story, item }, found: search(index, byId("search").value) });
  showAll();
}

function setQuery(query) {
  if (byId("search").value !== query) byId("search").value = query;
  state.found = search(state.index, query);
  tree.reset(state.found);
  select();
}

function setGrid(grid) {
  state.grid = grid;
  byId("as-map").ariaPressed = !grid;
  byId("as-grid").ariaPressed = grid;
  map.camera.fit();
  map.show(state.index, grid);
}

function listFeeds(names) {
  const chooser = byId("feed");
  const all = [...new Set([...names, state.feed])].sort();
  if (all.join() !== [...chooser.options].map((each) => each.value).join()) {
    fill(chooser, ...all.map((name) => new Option(name, name, false, name === state.feed)));
  }
}

function setFeed(feed) {
  state.stop?.();
  Object.assign(state, { feed, pulse: null, selection: {} });
  document.title = `${feed} · wirecluster`;
  tree.reset();
  setWindow(null);
  map.camera.fit();
  const onPulse = (pulse) => showStatus(state.snapshot, (state.pulse = pulse));
  state.stop = follow(feed, { onWindow: setWindow, onPulse, onFeeds: listFeeds });
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function setTheme(theme = recall("theme") ?? (systemDark.matches ? "dark" : "light")) {
  document.documentElement.dataset.theme = theme;
  if (state.index) map.show(state.index, state.grid, { glide: false });
}

const BUTTONS = {
  "as-map": () => setGrid(false),
  "as-grid": () => setGrid(true),
  "zoom-in": () => map.camera.zoomBy(1.5),
  "zoom-out": () => map.camera.zoomBy(1 / 1.5),
  "zoom-fit": () => map.camera.fit(),
  theme() {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    remember("theme", theme);
    setTheme(theme);
  },
  language() {
    switchLanguage();
    translatePage();
    showAll();
  },
};

const SHORTCUTS = {
  "/": () => byId("search").select(),
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS["zoom-fit"],
  g: () => setGrid(!state.grid),
  Escape: () => (state.selection.story ? select() : setQuery("")),
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === byId("search") && ["Enter", "ArrowDown"].includes(event.key)) return byId("tree").focus();
  if (!SHORTCUTS[event.key] || (event.target.matches("input, select") && event.key !== "Escape")) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
};
// Pinyin that is still being typed is not a query yet.
byId("search").oninput = (event) => event.isComposing || setQuery(event.target.value);
byId("search").addEventListener("compositionend", (event) => setQuery(event.target.value));
byId("feed").onchange = ({ target }) => {
  window.history.replaceState(null, "", `?${new URLSearchParams({ feed: target.value })}`);
  setFeed(target.value);
};
systemDark.onchange = () => setTheme();

setTheme();
translatePage();
if (start.feed) {
  for (const node of document.querySelectorAll("#feed, #status, footer")) node.hidden = false;
  setFeed(start.feed);
  listFeeds([]);
} else {
  for (const each of start.window.clusters) each.first_seen = null; // only the time that the file was made
  setWindow(start.window);
}
