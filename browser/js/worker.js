// Runs in each worker before its own script, and makes its navigator agree with the page's.
// Chrome's override leaves out a worker's platform, and the user agent of shared and service workers.

/**
 * Replaces a getter, which still prints as native code.
 * @param {object} owner
 * @param {string} name
 * @param {unknown} value
 */
function overrideGetter(owner, name, value) {
  const getter = Object.getOwnPropertyDescriptor(owner, name)?.get;
  if (getter) Object.defineProperty(owner, name, { get: new Proxy(getter, { apply: () => value }) });
}

const workerScope = /** @type {any} */ (globalThis);

for (const [name, value] of Object.entries(workerIdentity.navigator)) {
  if (value) overrideGetter(workerScope.WorkerNavigator.prototype, name, Object.freeze(value));
}

// With no hints to give, a page has empty ones, but these workers would have Chrome's own.
if (!workerIdentity.hasHints && workerScope.NavigatorUAData) {
  const { prototype } = workerScope.NavigatorUAData;
  /** @param {object} hints */
  const emptied = (hints) => Object.fromEntries(Object.entries(hints).map(([name, value]) => [name, value.constructor()]));
  overrideGetter(prototype, "brands", Object.freeze([]));
  overrideGetter(prototype, "platform", "");
  prototype.toJSON = new Proxy(prototype.toJSON, { apply: (get, self) => emptied(get.call(self)) });
  prototype.getHighEntropyValues = new Proxy(prototype.getHighEntropyValues, {
    apply: (get, self, args) => get.apply(self, args).then(emptied),
  });
}
