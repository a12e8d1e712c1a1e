// What a page keeps across a reload. Where storage is barred, it lasts as long as the page.

// A hall's events share one origin, and each has a path of its own.
const PREFIX = location.pathname === "/" ? "dealhall" : `dealhall ${location.pathname}`;

function keeper(storage) {
  const spare = new Map();
  return {
    get(name) {
      if (spare.has(name)) return spare.get(name);
      try {
        return JSON.parse(storage().getItem(`${PREFIX} ${name}`));
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        storage().setItem(`${PREFIX} ${name}`, JSON.stringify(value));
      } catch {
        spare.set(name, value);
      }
    },
  };
}

export const inTab = keeper(() => sessionStorage);
export const inBrowser = keeper(() => localStorage);
