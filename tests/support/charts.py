"""Finds the labels of a report's charts that a reader could not read."""

from tests.support.browsers import barriers, resize

_LABEL_FAULTS = """async () => {
  for (const _ of ["to draw", "to mark what scrolls"]) await new Promise(requestAnimationFrame);
  await new Promise((done) => setTimeout(done));
  const faults = [];
  const bare = (text) => text.replace(/<br>|\\s/g, "");
  const decoded = (text) => new DOMParser().parseFromString(bare(text), "text/html").body.textContent;
  for (const chart of document.querySelectorAll(".chart")) {
    if (chart.closest("details:not([open])")) continue;
    const fault = (...words) => faults.push([chart.getAttribute("aria-label"), ...words].join(" | "));
    const frame = chart.querySelector(".main-svg").getBoundingClientRect();
    if (frame.width > chart.clientWidth + 1) fault("wider than its card");
    const labels = [...chart.querySelectorAll("text")]
      .map((text) => ({ words: text.textContent, box: text.getBoundingClientRect(), text }))
      .filter(({ words, box, text }) => words.trim() && box.width && getComputedStyle(text).opacity > 0);
    for (const [at, { words, box, text }] of labels.entries()) {
      const margins = [box.left - frame.left, frame.right - box.right];
      if (Math.min(...margins, box.top - frame.top, frame.bottom - box.bottom) < -1) fault("clipped", words);
      if (parseFloat(getComputedStyle(text).fontSize) < 11) fault("too small", words);
      for (const other of labels.slice(at + 1)) {
        const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
        if (across > 0 && down > 1) fault("overlap", words, other.words);
      }
    }
    const { layout } = JSON.parse(chart.nextElementSibling.textContent);
    const wanted = Object.values(layout).flatMap((axis) => [axis.ticktext ?? [], axis.title?.text ?? []]);
    const shown = labels.map(({ words }) => bare(words));
    for (const words of wanted.flat(2)) if (!shown.includes(decoded(words))) fault("missing", words);
  }
  return faults;
}"""


def label_faults(page):
    """Of the charts that are not folded away: each label that is missing, clipped, tiny or on another."""
    return page.evaluate(_LABEL_FAULTS)


def assert_readable(page):
    """On two phones and a desktop. Axe is slow, and sees no difference between the phones."""
    for width in (375, 390, 1280):
        resize(page, width, 667)
        assert (width, label_faults(page)) == (width, [])
        assert (width, barriers(page) if width != 390 else []) == (width, [])
