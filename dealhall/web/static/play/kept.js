// What a page keeps across a reload. Where storage is barred, it lasts as long as the page.

function keeper(storage) {
  const spare = new Map();
  return {
    get(name) {
      if (spare.has(name)) return spare.get(name);
      try {
        return JSON.parse(storage().getItem(`dealhall ${name}`));
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        storage().setItem(`dealhall ${name}`, JSON.stringify(value));
      } catch {
        spare.set(name, value);
      }
    },
  };
}

export const inTab = keeper(() => sessionStorage);
export const inBrowser = keeper(() => localStorage);
