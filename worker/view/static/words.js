// Every label, in English and in Chinese.

import { recall, remember } from "./preferences.js";

export const number = (value) => value.toLocaleString("en");
const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

const WORDS = {
  otherLanguage: ["中文", "English"],
  feed: ["Feed", "稿源"],
  search: ["Search titles and keywords", "搜索标题或关键词"],
  map: ["Map", "地图"],
  grid: ["Grid", "网格"],
  theme: ["Light or dark theme", "浅色或深色主题"],
  stories: ["Stories", "话题"],
  mapHelp: ["Map of the documents. Arrow keys move it; + and − zoom.", "稿件地图。方向键移动，+ 和 − 缩放。"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  fit: ["Fit", "全图"],
  latest: ["Latest", "动态"],
  unassigned: ["In no story", "未归类"],
  created: ["New", "新话题"],
  surging: ["Surging", "激增"],
  merged: ["Merged", "合并"],
  split: ["Split", "拆分"],
  noEvents: ["No story has begun, surged, merged or split lately.", "近期没有话题新增、激增、合并或拆分。"],
  noMatch: ["Nothing matches.", "没有匹配的稿件。"],
  empty: ["This window is empty.", "当前窗口没有稿件。"],
  noWindow: ["This feed is empty. Stories appear here as documents arrive.", "此稿源暂无稿件，来稿后将自动显示。"],
  connecting: ["Connecting", "连接中"],
  live: ["Live", "实时"],
  waiting: ["Waiting", "等待来稿"],
  stale: ["Stale", "未更新"],
  offline: ["Offline", "已断开"],
  noServer: ["The page's server does not answer. Reconnecting…", "页面服务无响应，正在重新连接…"],
  noRedis: ["Redis cannot be read. Reconnecting…", "无法读取 Redis，正在重新连接…"],
  noToken: ["The token is no longer accepted. Open the page with the new one.", "令牌已失效，请使用新令牌打开页面。"],
  noWorker: ["No worker is running this feed.", "没有工作进程在处理此稿源。"],
  lastWindow: [(ago) => `The last window was published ${ago}.`, (ago) => `上次更新于${ago}。`],
  documents: [(n) => counted(n, "document"), (n) => `${number(n)} 篇稿件`],
  storyCount: [(n) => counted(n, "story", "stories"), (n) => `${number(n)} 个话题`],
  matches: [(n) => counted(n, "match", "matches"), (n) => `${number(n)} 篇匹配`],
  sources: [(n) => counted(n, "source"), (n) => `${number(n)} 个来源`],
  reprints: [(n) => counted(n, "reprint"), (n) => `${number(n)} 篇转载`],
  more: [(n) => `${number(n)} more…`, (n) => `还有 ${number(n)} 篇…`],
  since: [(time) => `since ${time}`, (time) => `始于 ${time}`],
  confidence: [(percent) => `confidence ${percent}%`, (percent) => `置信度 ${percent}%`],
};

let chinese = (recall("language") ?? navigator.language).startsWith("zh");
const locale = () => (chinese ? "zh-CN" : "en-GB");

export function say(name, value) {
  const words = WORDS[name][Number(chinese)];
  return typeof words === "function" ? words(value) : words;
}

/** The time of day, with the date unless it is today's. A sender's unreadable date is shown as it came. */
export function clock(text) {
  const time = new Date(text);
  if (!/^\d{4}-\d\d-\d\dT/.test(text) || Number.isNaN(time.getTime())) return text;
  const now = new Date();
  const pad = (value) => String(value).padStart(2, "0");
  const ofDay = `${pad(time.getHours())}:${pad(time.getMinutes())}`;
  if (time.toDateString() === now.toDateString()) return ofDay;
  return `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())} ${ofDay}`;
}

export function ago(seconds) {
  const units = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
  const [unit, length] = units.find(([, each]) => seconds >= each) ?? units.at(-1);
  return new Intl.RelativeTimeFormat(locale()).format(-Math.max(1, Math.floor(seconds / length)), unit);
}

export function switchLanguage() {
  chinese = !chinese;
  remember("language", locale());
}

/** Words the page's fixed parts. */
export function translatePage() {
  document.documentElement.lang = locale();
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = say(node.dataset.word);
  for (const node of document.querySelectorAll("[data-label]")) {
    const label = say(node.dataset.label);
    node.setAttribute("aria-label", label);
    if (node.matches("input")) node.placeholder = label;
    if (node.matches("button")) node.title = label;
  }
}
