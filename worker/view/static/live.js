// Following a feed. Each poll stands alone, so reconnecting is only the next poll.

const POLL_MILLISECONDS = 700;
const TIMEOUT_MILLISECONDS = 20_000;
const POLLS_FOR_EACH_LISTING = 20;
const TROUBLES = { 401: "noToken", 503: "noRedis" };

async function ask(path, query) {
  const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal });
  if (!response.ok) throw new Error(response.statusText, { cause: response.status });
  return response.json();
}

/**
 * Calls `onWindow(snapshot, windows, continued)` for each new snapshot, with the windows since the last one,
 * `onPulse({owned, now} or {trouble})` after each poll, and `onFeeds(names)`. Returns a function that stops it.
 */
export function follow(feed, { onWindow, onPulse, onFeeds }) {
  let [stopped, version, last] = [false, null, null];

  async function poll(count) {
    let pulse, news;
    try {
      pulse = await ask("pulse", { feed });
      if (pulse.version !== version) {
        const snapshot = await ask("snapshot", { feed });
        const query = { feed, until: snapshot.update_id, since: last?.update_id ?? "0-0" };
        const { windows, continued } = await ask("history", query);
        news = [snapshot, windows, continued];
        [version, last] = [pulse.version, snapshot];
      }
    } catch (error) {
      pulse = { trouble: TROUBLES[error.cause] ?? "noServer" };
    }
    if (stopped) return;
    setTimeout(poll, POLL_MILLISECONDS, count + 1);
    if (news) onWindow(...news);
    onPulse(pulse);
    // A user who may not list keys still has the feed that was asked for.
    if (count % POLLS_FOR_EACH_LISTING === 0) ask("feeds").then(onFeeds, () => {});
  }

  poll(0);
  return () => (stopped = true);
}
