// Loads the page again when one of its files fails to come, since a browser never asks twice for a module.
// It is no module itself, so that it is listening before any of them is asked for.
{
  const MOST_A_MINUTE = 3;
  let due = false;

  // A file that is gone for good must not keep the page reloading.
  const mayReload = () => {
    try {
      const times = JSON.parse(sessionStorage.getItem("dealhall reloads")) ?? [];
      const recent = times.filter((time) => Date.now() - time < 60_000);
      sessionStorage.setItem("dealhall reloads", JSON.stringify([...recent, Date.now()]));
      return recent.length < MOST_A_MINUTE;
    } catch {
      return false;
    }
  };

  const reloadOnceReachable = async () => {
    const response = await fetch("./", { method: "HEAD" }).catch(() => null);
    if (!response?.ok) setTimeout(reloadOnceReachable, 1000);
    else if (mayReload()) location.reload();
  };

  const onFailure = ({ type, target }) => {
    if (due || (type === "error" && !target.matches?.("script, link[rel=stylesheet]"))) return;
    due = true;
    setTimeout(reloadOnceReachable, 500);
  };
  addEventListener("error", onFailure, true);
  addEventListener("importfailed", onFailure);
}
