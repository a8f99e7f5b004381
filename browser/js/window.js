// Makes the window as large as its viewport. Chrome emulates only the viewport and the screen, which have one size.

for (const [name, side] of /** @type {const} */ ([["outerWidth", "width"], ["outerHeight", "height"]])) {
  const getter = Object.getOwnPropertyDescriptor(window, name)?.get;
  const display = screen;
  if (getter) Object.defineProperty(window, name, { get: new Proxy(getter, { apply: () => display[side] }) });
}
