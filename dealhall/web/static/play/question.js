// The one dialog: a question that the person answers before something is done.
import { button, form } from "./controls.js";
import { el, redraw } from "./redraw.js";

const dialog = document.getElementById("question");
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
 * `body` is drawn anew at each input, and there is no saying yes while `read` gives null.
 */
export function ask({ title, body, yes, no = "Cancel", other, read = () => true, stands = () => true }) {
  if (asked) return Promise.resolve(null);
  return new Promise((resolve) => {
    asked = { title, body, yes, no, other, read, stands, resolve };
    drawQuestion();
    if (asked) dialog.showModal();
  });
}

export function drawQuestion() {
  if (!asked) return;
  const { title, body, yes, no, other, read, stands } = asked;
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
        other && button(other.label, () => answer(other.value)),
        button(yes, null, { class: "primary", off: !read() }),
      ),
    ),
  );
}
