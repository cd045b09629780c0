// The box at the top of the page: searches and completes as you type.

import { latestOnly, pause } from "../shared/client.js";
import { Combobox } from "../shared/combobox.js";
import { completions, TYPING_PAUSE } from "../shared/completions.js";
import { fill } from "../shared/dom.js";
import { address } from "./addresses.js";
import { focusFirstHit } from "./keys.js";
import { impactAddress } from "./impact/address.js";
import { locateAddress } from "./locate.js";
import { kindOf, onDrop } from "./pastes.js";
import { navigate } from "./router.js";
import { api } from "./session.js";

export function searchBox() {
  const nextEdit = latestOnly();
  const nextCompletion = latestOnly();
  // One stretch of typing makes one history entry.
  let isTyping = false;
  // Whether the text has yet to be searched for, and the last search's arrival on screen.
  let isEdited = false;
  let arrival;

  const box = new Combobox({
    label: "Search",
    placeholder: "A symbol, a query, or “all addUse in legalize* functions”",
    onedit({ completed }) {
      isEdited = true;
      pause(TYPING_PAUSE, nextEdit()).then(search, () => {});
      if (!completed) complete(nextCompletion());
    },
    onenter() {
      nextEdit();
      box.close();
      search();
      isTyping = false;
    },
    // The hits on screen may be those of the text before.
    async onleave() {
      const signal = nextEdit();
      if (isEdited) search();
      await arrival;
      if (!signal.aborted && document.activeElement === box.input) focusFirstHit();
    },
    onclose: nextCompletion,
  });

  function search() {
    isEdited = false;
    const shown = new URLSearchParams(location.search);
    // Drawing the same hits again would take the focus from one that the arrows have just reached.
    if (!shown.has("view") && shown.get("q") === box.value && !document.querySelector("main .problem")) return;
    const context = shown.has("view") ? null : shown.get("context");
    arrival = navigate(address({ q: box.value, context }), { replace: isTyping, typed: true });
    isTyping = true;
  }

  async function complete(signal) {
    const options = await completions(api, box, signal);
    if (signal.aborted) return;
    fill(box.list, options);
    if (options.length) box.open();
    else box.close();
  }

  /** Shows the query of a state that was reached some other way than by typing. */
  box.restore = (query) => {
    nextEdit();
    isTyping = isEdited = false;
    arrival = null;
    box.value = query;
    box.close();
  };
  box.input.addEventListener("blur", () => (isTyping = false));
  box.input.addEventListener("paste", async (event) => {
    const text = event.clipboardData.getData("text");
    // One line is most likely a query, so it is searched for while the server is asked what it is.
    if (text.trim().includes("\n")) {
      event.preventDefault();
      receive(text);
    } else if ((await kindOf(text)) && box.value.trim() === text.trim()) {
      navigate(locateAddress(text), { replace: isTyping });
    }
  });
  onDrop(box.input, receive);

  async function receive(text, isFile) {
    const kind = await kindOf(text);
    if (kind === "patch") return navigate(impactAddress(text));
    if (kind || isFile) return navigate(locateAddress(text));
    box.input.focus();
    // Unlike setting the value, this can be undone, and counts as typing.
    document.execCommand("insertText", false, text.trim().replace(/\s*\n\s*/g, " "));
  }
  return box;
}
