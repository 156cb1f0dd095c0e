// Says whether what is on the screen is current, and if not, why, and what to run.

import { byId, element, fill } from "./dom.js";
import { ago, now } from "./times.js";
import { say } from "./words.js";

const STALE_SECONDS = 300;

const command = (words, feed) => element("code", "", `wirecluster ${words} --feed ${feed}`);

/** The status word and the warning. `age` is the seconds since the last window, or null if there was none. */
function diagnose({ trouble, reason, health }, feed, age, empty) {
  if (trouble) return ["offline", reason ?? say(trouble)];
  if (!health) return ["connecting"];
  const { owned, backlog, stuck } = health;
  const last = age !== null && say("lastWindow", ago(age));
  const waiting = backlog > 0 && say("backlog", backlog);
  if (owned === false) return ["stale", say("noWorker"), waiting, last, say("toStart"), command("run", feed)];
  if (stuck) return ["stuck", say("failing"), waiting, say("toSeeWhy"), command("status", feed)];
  if (age > STALE_SECONDS) return [owned ? "stale" : "unknown", last];
  return [owned ? (empty ? "waiting" : "live") : "unknown"];
}

/** Why a feed has nothing to show. */
function emptiness({ backlog, rejected, held }, feed) {
  const counts = Object.entries({ backlog, rejected, held }).filter(([, count]) => count > 0);
  if (counts.length) return [...counts.map((each) => say(...each)), say("toSeeWhy"), command("status", feed)];
  return [say("noDocuments"), say("toSend"), command("feed FILE", feed)];
}

const spaced = (parts) =>
  parts
    .filter(Boolean)
    .flatMap((part) => [part, " "])
    .slice(0, -1);

/** `pulse` is the latest poll's outcome, and `hierarchy` the window, once that has come. */
export function showStatus(pulse, feed, hierarchy) {
  const age = hierarchy?.time ? (now() - Date.parse(hierarchy.time)) / 1000 : null;
  const empty = hierarchy?.documents.size === 0;
  const [word, ...warning] = diagnose(pulse, feed, age, empty);
  Object.assign(byId("status"), { title: word === "unknown" ? say("whyUnknown") : "" }).dataset.state = word;
  fill(byId("status"), say(word));
  byId("warning").hidden = !warning.length;
  fill(byId("warning"), ...spaced(warning));
  showEmpty(empty && pulse.health ? emptiness(pulse.health, feed) : []);
}

export function showEmpty(parts) {
  byId("empty").hidden = !parts.length;
  fill(byId("empty"), ...spaced(parts));
}
