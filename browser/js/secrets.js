// Runs in a world of its own: restores a profile's web storage, and reports the passwords that a person types.
{
  const stored = storedByOrigin?.[location.origin];
  if (stored) {
    for (const [storage, items] of /** @type {const} */ ([[localStorage, stored.local], [sessionStorage, stored.session]])) {
      for (const [key, value] of Object.entries(items ?? {})) if (storage.getItem(key) === null) storage.setItem(key, value);
    }
  }

  /** @type {Set<HTMLInputElement>} They stay secret when the page offers to show them. */
  const fields = new Set();
  const report = () => fields.forEach((field) => reportPassword(field.value));
  if (typeof reportPassword === "function") {
    addEventListener("input", (event) => {
      const [field] = event.composedPath();
      if (field instanceof HTMLInputElement && field.type === "password") fields.add(field);
    }, true);
    addEventListener("keydown", (event) => event.key === "Enter" && report(), true);
    for (const type of ["focusout", "submit"]) addEventListener(type, report, true);
  }
}
