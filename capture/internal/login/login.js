// Finds the fields of a login form, for Copal to type into.

/** @param {string} selector */
function usableInputs(selector) {
  return allElements().flatMap((element) =>
    element instanceof HTMLInputElement && element.matches(selector) && !element.disabled && !element.readOnly &&
    element.checkVisibility({ visibilityProperty: true }) && element.offsetWidth > 1 ? [element] : []);
}

/** @param {"user" | "password"} which */
function loginField(which) {
  const [password] = usableInputs("[type=password]");
  if (which === "password") return password;
  const texts = usableInputs("[type=text], [type=email], [type=tel], :not([type])");
  const namesUser = /user|login|mail|ident|account/i;
  if (!password) return texts.find((input) => namesUser.test(input.type + input.name + input.id + input.autocomplete));
  const all = allElements();
  return texts.findLast((input) => input.form === password.form && all.indexOf(input) < all.indexOf(password));
}

/**
 * Selects what the field holds, and reports whether there is such a field.
 * @param {"user" | "password"} which
 */
function focusLoginField(which) {
  const field = loginField(which);
  field?.focus();
  field?.select();
  return Boolean(field);
}

/** @param {"user" | "password"} which */
const hasLoginField = (which) => Boolean(loginField(which));

expose({ focusLoginField, hasLoginField });
