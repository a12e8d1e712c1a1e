// The one dialog: a question that the person answers before something is done.
import { button, form } from "./controls.js";
import { el, redraw } from "./redraw.js";

const dialog = document.getElementById("question");
const always = () => true;
let asked = null;

function answer(value) {
  const { resolve } = asked;
  asked = null;
  dialog.close();
  redraw(dialog);
  resolve(value);
}

dialog.addEventListener("close", () => asked && !dialog.open && answer(null));

/**
 * Resolves to what `read` gives, or to null if the person declines or the question no longer `stands`.
 * `body` is drawn anew at each input, and there is no saying yes until it is `ready` and `read` gives something.
 */
export function ask(question) {
  if (asked) return Promise.resolve(null);
  return new Promise((resolve) => {
    asked = { no: "Cancel", read: always, ready: always, stands: always, ...question, resolve };
    drawQuestion();
    if (!asked) return;
    dialog.showModal();
    dialog.scrollTop = 0; // Giving focus to a long text scrolls past its title.
  });
}

export function drawQuestion() {
  if (!asked) return;
  const { title, body, yes, no, other, read, ready, stands } = asked;
  if (!stands()) return answer(null);
  redraw(
    dialog,
    form(
      { class: "stack" },
      () => read() && answer(read()),
      el("h2", { id: "question-title" }, title),
      typeof body === "string" ? el("p", null, body) : body(),
      el(
        "div",
        { class: "row ends" },
        no && button(no, () => answer(null)),
        other && button(other.label, () => answer(other.value), { off: !ready() }),
        button(yes, null, { class: "primary", off: !ready() || !read() }),
      ),
    ),
  );
}
