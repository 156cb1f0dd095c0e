// Says whether what is on the screen is current, and if not, why.

import { byId, setText } from "./dom.js";
import { ago, say } from "./words.js";

const STALE_SECONDS = 300;

export function showStatus(snapshot, pulse) {
  // By the server's clock, as a wall screen's own is often wrong.
  const age = snapshot?.seq && pulse?.now ? pulse.now - Date.parse(snapshot.time) / 1000 : null;
  const lastWindow = age === null ? "" : say("lastWindow", ago(age));
  let [state, warning] = [snapshot?.documents.length ? "live" : "waiting", ""];
  if (!pulse) state = "connecting";
  else if (pulse.trouble) [state, warning] = ["offline", say(pulse.trouble)];
  else if (pulse.owned === false) [state, warning] = ["stale", `${say("noWorker")} ${lastWindow}`];
  else if (age > STALE_SECONDS) [state, warning] = ["stale", lastWindow];
  byId("status").className = state;
  setText(byId("status"), say(state));
  byId("warning").hidden = !warning;
  setText(byId("warning"), warning);
}
