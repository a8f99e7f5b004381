// Notes which elements the page's scripts look for, whether they find them or not.

const maxLookups = 3000;
const maxSelectorLength = 2000;

/** @type {Set<string>} CSS selectors. */
const lookups = new native.Set();
let watchesLookups = pageConfig.watchLookups;

/** @param {unknown} selector */
function noteLookup(selector) {
  if (typeof selector === "string" && selector.length <= maxSelectorLength && lookups.size < maxLookups) lookups.add(selector);
}

/** @param {string} names with spaces between them */
const classSelector = (names) => names.trim().split(/\s+/).map((name) => "." + CSS.escape(name)).join("");

/** @type {Record<string, (argument: string) => string>} The selector that each method's argument stands for. */
const lookupMethods = {
  querySelector: (selector) => selector,
  querySelectorAll: (selector) => selector,
  matches: (selector) => selector,
  closest: (selector) => selector,
  getElementsByTagName: (name) => name,
  getElementsByClassName: classSelector,
  getElementById: (id) => "#" + CSS.escape(id),
  getElementsByName: (name) => `[name=${CSS.escape(name)}]`,
  contains: classSelector,
};

for (const [name, selectorOf] of watchesLookups ? Object.entries(lookupMethods) : []) {
  const owners = name === "contains" ? [DOMTokenList] : [Document, Element, DocumentFragment];
  for (const { prototype } of owners) {
    intercept(prototype, name, (find, self, args) => {
      if (watchesLookups && typeof args[0] === "string") noteLookup(selectorOf(args[0]));
      return Reflect.apply(find, self, args);
    });
  }
}

expose({
  /** Returns the selectors so far, and stops watching: Copal's own search for controls would drown the page's. */
  lookups() {
    watchesLookups = false;
    return [...lookups];
  },
});
