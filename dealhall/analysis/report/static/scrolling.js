// A card that scrolls is a stop for Tab, so that the arrow keys can move it. No other card is.

function mark(card) {
  const scrolls = card.scrollWidth > card.clientWidth || card.scrollHeight > card.clientHeight;
  const heading =
    card.querySelector("figcaption") ?? card.closest("details, section").querySelector("summary, h2");
  const marks = { tabindex: "0", "aria-label": `${heading.textContent.trim()} (scrolls)` };
  if (card.matches("div, pre")) marks.role = "group";
  card.classList.toggle("sideways", card.scrollWidth > card.clientWidth);
  for (const [name, value] of Object.entries(marks)) {
    if (scrolls) card.setAttribute(name, value);
    else card.removeAttribute(name);
  }
}

const observer = new ResizeObserver((changes) => {
  // Not at once, since the hint changes a card's height, and the observer would report its own work.
  for (const { target } of changes) requestAnimationFrame(() => mark(target));
});
for (const card of document.querySelectorAll("div.card, figure.card, pre")) observer.observe(card);
