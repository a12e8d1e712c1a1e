"""Whether a page can be used with a finger."""

from tests.support.players import accessible

_CRAMPED = """() => {
    const within = document.querySelector("dialog[open]") ?? document;
    const controls = "button, label.choice, select, input:not([type=radio]), .past > summary";
    const layer = (node) => node.closest(".top, .new-message, dialog .ends");
    const shown = [...within.querySelectorAll(controls)].filter((node) => node.checkVisibility());
    return shown.filter((node) => {
        const a = node.getBoundingClientRect();
        const close = (other) => {
            const b = other.getBoundingClientRect();
            const gap = Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
            return other !== node && other.matches("button") && layer(other) === layer(node) && gap < 7.5;
        };
        return Math.min(a.width, a.height) < 43.5 || (node.matches("button") && shown.some(close));
    }).map((node) => node.outerHTML.slice(0, 150));
}"""


def usable(page):
    """It is `accessible`, every control is 44 px each way, and buttons are 8 px apart."""
    accessible(page)
    assert page.evaluate(_CRAMPED) == []


def in_sight(target):
    """All of it is on the screen, and below the brief, which stays at the top."""
    return target.evaluate(
        """(node) => {
            const { top, bottom } = node.getBoundingClientRect();
            const brief = document.querySelector(".top").getBoundingClientRect();
            return top >= brief.bottom && bottom <= innerHeight;
        }"""
    )
