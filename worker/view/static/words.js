// Every label, in English and in Chinese.

import { recall, remember } from "./preferences.js";

export const number = (value) => value.toLocaleString("en");
const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

const WORDS = {
  // Controls
  otherLanguage: ["中文", "English"],
  feed: ["Feed", "稿源"],
  search: ["Search titles and sources", "搜索标题或来源"],
  theme: ["Light or dark theme", "浅色或深色主题"],
  now: ["Now", "热点"],
  topics: ["Topics", "话题"],
  map: ["Map", "地图"],
  grid: ["Grid", "网格"],
  since: ["Stories with a report in", "报道时间"],
  anyTime: ["Any time", "不限时间"],
  lastHour: ["Last hour", "最近 1 小时"],
  lastEightHours: ["Last 8 hours", "最近 8 小时"],
  lastDay: ["Last day", "最近 1 天"],
  lastVisit: ["Since I last looked", "上次查看以来"],
  front: ["Stories, hottest first", "事件，按热度排序"],
  results: ["Search results", "搜索结果"],
  timeline: ["Timeline, newest first", "时间线，最新在前"],
  close: ["Close the story", "关闭事件"],
  mapHelp: ["Map of the documents. Arrow keys move it; + and − zoom.", "稿件地图。方向键移动，+ 和 − 缩放。"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  fit: ["Fit", "全图"],
  showNew: [(n) => `Show ${number(n)} new`, (n) => `显示 ${number(n)} 条新内容`],
  reorder: ["Refresh the order", "刷新排序"],
  more: [(n) => `${number(n)} more…`, (n) => `还有 ${number(n)} 条…`],
  signIn: ["Sign in", "登录"],
  token: ["The page's token", "页面令牌"],
  wrongToken: ["That token is wrong.", "令牌不正确。"],
  oldToken: ["The token has changed. Enter the new one.", "令牌已更换，请输入新令牌。"],

  // Marks
  breaking: ["Breaking", "突发"],
  surging: ["Surging", "激增"],
  created: ["New", "新增"],
  merged: ["Merged", "合并"],
  split: ["Split", "拆分"],
  new: ["New", "新"],
  updated: ["Updated", "有更新"],
  first: ["First", "首发"],

  // Facts
  comma: [", ", "、"],
  latest: ["Latest", "动态"],
  latestReport: ["Latest", "最新"],
  sources: ["Sources", "来源"],
  keywords: ["Keywords", "关键词"],
  mergedFrom: ["Merged from", "合并自"],
  size: ["Timeline", "时间线"],
  trend: ["Recent reports, over time", "近期报道量"],
  noTopic: ["In no topic", "未归类"],
  alone: ["No other document is on this event yet.", "此事件暂无其他稿件。"],
  documents: [(n) => counted(n, "document"), (n) => `${number(n)} 篇稿件`],
  someDocuments: [
    ([n, all]) => `${number(n)} of ${number(all)} documents`,
    ([n, all]) => `${number(all)} 篇稿件中的 ${number(n)} 篇`,
  ],
  stories: [(n) => counted(n, "story", "stories"), (n) => `${number(n)} 个事件`],
  otherStories: [(n) => counted(n, "other story", "other stories"), (n) => `其他 ${number(n)} 个事件`],
  topicCount: [(n) => counted(n, "topic"), (n) => `${number(n)} 个话题`],
  lone: [(n) => counted(n, "lone document"), (n) => `${number(n)} 篇单独稿件`],
  matches: [(n) => counted(n, "matching document"), (n) => `${number(n)} 篇匹配稿件`],
  reprints: [(n) => counted(n, "reprint"), (n) => `${number(n)} 篇转载`],
  oneOf: [(n) => `one of ${number(n)} on its story`, (n) => `同一事件共 ${number(n)} 篇`],

  // What is not there, and what has changed
  loading: ["Loading…", "加载中…"],
  noEvents: ["Nothing has broken, begun, merged or split lately.", "近期没有突发、新增、合并或拆分。"],
  noMatch: ["Nothing matches.", "没有匹配的内容。"],
  noStories: ["No event has two reports yet.", "暂无两篇以上报道的事件。"],
  noRecentStories: ["No story has had a report in this time.", "这段时间内没有事件有新报道。"],
  noStory: [
    "This story is not in the archive. It is too old, or was withdrawn.",
    "存档中没有此事件：可能已过期或已撤稿。",
  ],
  noTopicNow: ["That topic has ended.", "该话题已结束。"],
  withdrawn: ["Withdrawn", "已撤稿"],
  unlisted: ["No longer in this list", "已不在此列表中"],
  wasWithdrawn: ["The document that you were reading has been withdrawn.", "您正在查看的稿件已撤稿。"],
  wasMerged: ["The story that you opened has been merged into this one.", "您打开的事件已并入此事件。"],
  wasMoved: ["The document that you opened is now in this story.", "您打开的稿件现已归入此事件。"],
  restarted: ["The feed's history has changed, so the lists start afresh.", "稿源的历史记录已变，列表已重新载入。"],

  // Status
  connecting: ["Connecting", "连接中"],
  live: ["Live", "实时"],
  waiting: ["Waiting", "等待来稿"],
  stale: ["Stale", "未更新"],
  stuck: ["Stuck", "处理受阻"],
  unknown: ["Unknown", "状态未知"],
  offline: ["Offline", "已断开"],
  whyUnknown: [
    "The page's Redis user may not see whether a worker is running.",
    "页面的 Redis 用户无权查看工作进程是否在运行。",
  ],
  noServer: ["The page's server does not answer. Reconnecting…", "页面服务无响应，正在重新连接…"],
  noRedis: ["Redis cannot be read. Reconnecting…", "无法读取 Redis，正在重新连接…"],
  noToken: ["Sign in to see this feed.", "请登录后查看此稿源。"],
  noWorker: ["No worker is running this feed.", "没有工作进程在处理此稿源。"],
  failing: ["The worker is running, but is not getting its windows out.", "工作进程在运行，但未能发布新的窗口。"],
  noDocuments: ["There are no documents to show.", "暂无稿件。"],
  backlog: [(n) => `${counted(n, "entry is", "entries are")} waiting.`, (n) => `${number(n)} 条来稿正在等待处理。`],
  rejected: [(n) => `${counted(n, "entry was", "entries were")} rejected.`, (n) => `${number(n)} 条来稿被拒收。`],
  held: [(n) => `${counted(n, "document is", "documents are")} held back.`, (n) => `${number(n)} 篇稿件暂缓发布。`],
  lastWindow: [(ago) => `The last window was published ${ago}.`, (ago) => `上次更新：${ago}。`],
  toStart: ["To start one:", "启动命令："],
  toSend: ["To send some:", "发送稿件："],
  toSeeWhy: ["See the worker's log, and:", "请查看工作进程的日志，并运行："],
};

let chinese = (recall("language") ?? navigator.language).startsWith("zh");
export const locale = () => (chinese ? "zh-CN" : "en-GB");

export function say(name, value) {
  const words = WORDS[name][Number(chinese)];
  return typeof words === "function" ? words(value) : words;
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
