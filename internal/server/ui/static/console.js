// Sends the console's forms to the API, and keeps the parts of a screen that are marked data-live up to date.
{
  const alertBox = /** @type {HTMLElement} */ (document.getElementById("alert"));

  /** @param {string} message */
  const showError = (message) => Object.assign(alertBox, { textContent: message, hidden: !message });

  /** @type {(text: string, separator: RegExp) => string[]} */
  const listOf = (text, separator) => text.split(separator).map((item) => item.trim()).filter(Boolean);

  /** @type {(field: HTMLInputElement, form: HTMLFormElement) => Promise<unknown>} */
  const valueOf = async (field, form) => {
    if ("list" in field.dataset) return new FormData(form).getAll(field.name);
    if (field.type === "checkbox") return field.checked;
    if (field.type === "file") return field.files?.[0]?.text();
    if ("lines" in field.dataset) return listOf(field.value, /\n/);
    if ("commas" in field.dataset) return listOf(field.value, /[,; ]/);
    if (field.type === "number" && field.value === "") return field.dataset.empty && Number(field.dataset.empty);
    if (field.type === "number") return field.valueAsNumber;
    return "json" in field.dataset ? JSON.parse(field.value) : field.value;
  };

  /** @type {(form: HTMLFormElement, pressed: HTMLElement | null) => Promise<object>} */
  const bodyOf = async (form, pressed) => {
    /** @type {Record<string, unknown>} */
    const body = {};
    for (const field of /** @type {Iterable<HTMLInputElement>} */ (form.elements)) {
      const isUnused = field.type === "submit" ? field !== pressed : field.closest(".schedule")?.checkVisibility() === false;
      if (!field.name || isUnused) continue;
      const [name, inner] = field.name.split(".");
      const value = await valueOf(field, form);
      body[name] = inner ? { .../** @type {object} */ (body[name]), [inner]: value } : value;
    }
    return body;
  };

  /** @type {(form: HTMLFormElement, pressed: HTMLElement | null) => Promise<void>} */
  const send = async (form, pressed) => {
    const { api = "", then = "" } = form.dataset;
    const [method, path] = api.split(" ");
    const body = JSON.stringify(await bodyOf(form, pressed));
    const response = await fetch("/api/v1" + path, { method, body, signal: AbortSignal.timeout(60_000) });
    const result = await response.json();
    showError(result.error && !response.ok ? result.error : "");
    if (!response.ok) return;
    if (then === "job") return location.assign("/jobs/" + result.id);
    if (then === "collection") return location.assign("/pages?collection=" + result.id);
    if (then.startsWith("/")) return location.assign(then);
    if (then === "token") showLink(result.secret);
    if (!("keep" in form.dataset || "version" in form.dataset)) form.reset();
    await refresh();
  };

  /** @param {string} secret */
  const showLink = (secret) => {
    const field = /** @type {HTMLInputElement} */ (document.querySelector("#new-link input"));
    field.closest("label")?.removeAttribute("hidden");
    field.value = `${location.origin}/login?token=${secret}`;
    field.focus();
    field.select();
  };

  // A button may turn into its opposite, as Pause does, between the two halves of a double click.
  let isSecondClick = false;
  document.addEventListener("click", (event) => (isSecondClick = event.detail > 1), { capture: true });
  /** @type {WeakSet<HTMLFormElement>} */
  const sending = new WeakSet();

  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!form.dataset.api) return;
    event.preventDefault();
    if (isSecondClick || sending.has(form) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
    sending.add(form);
    form.ariaBusy = "true";
    send(form, event.submitter)
      .catch(() => showError("The server did not respond. Check that it is running, and try again."))
      .finally(() => {
        sending.delete(form);
        form.ariaBusy = null;
      });
  });
  alertBox.addEventListener("click", () => showError(""));

  /**
   * Changes only what differs, so that the focus, a press of the mouse and loaded images all stay.
   * @type {(shown: Node, fresh: Node) => void}
   */
  const updateNode = (shown, fresh) => {
    if (shown.isEqualNode(fresh)) return;
    // A form has a version if its fields show what is stored, and so must drop what was typed when that changes.
    const kindOf = (/** @type {Element} */ element) => element.tagName + element.getAttribute("data-version");
    if (!(shown instanceof Element && fresh instanceof Element) || kindOf(shown) !== kindOf(fresh)) {
      return void shown.parentNode?.replaceChild(fresh, shown);
    }
    for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    const [old, recent] = [[...shown.childNodes], [...fresh.childNodes]];
    recent.forEach((child, i) => (old[i] ? updateNode(old[i], child) : shown.append(child)));
    for (const child of old.slice(recent.length)) child.remove();
  };

  const fillInZones = () => {
    for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-zone]"))) {
      field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
    }
  };
  fillInZones();

  const offlineNotice = /** @type {HTMLElement} */ (document.getElementById("offline"));

  const loadFresh = async () => {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
    if (response.status === 401 || response.status === 404) return location.reload();
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const focused = document.activeElement;
    for (const part of document.querySelectorAll("[data-live]")) updateNode(part, page.getElementById(part.id) ?? part);
    if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus();
    document.title = page.title;
    fillInZones();
  };

  let refreshing = false;
  let stale = false;
  const refresh = async () => {
    stale = true;
    if (refreshing) return;
    refreshing = true;
    while (stale) {
      stale = false;
      offlineNotice.hidden = await loadFresh().then(() => true, () => false);
    }
    refreshing = false;
  };

  // A browser has only six connections to a server, so a hidden tab gives its own back.
  const watched = document.querySelector("[data-live]")?.getAttribute("data-live");
  const isWatching = () => !document.hidden && watched != null && watched !== "none";
  /** @type {EventSource | undefined} */
  let events;
  const listen = () => {
    events?.close();
    if (!isWatching()) return;
    events = new EventSource("/api/v1/events");
    events.addEventListener("open", refresh);
    events.addEventListener("error", refresh);
    for (const name of ["job", "deleted"]) {
      events.addEventListener(name, (event) => (watched === "" || JSON.parse(event.data).id === watched) && refresh());
    }
  };
  document.addEventListener("visibilitychange", listen);
  listen();

  // A stream gives up for good on a proxy's error, and says nothing of a server that has only fallen silent.
  setInterval(() => {
    if (events?.readyState === EventSource.CLOSED) listen();
    else if (isWatching()) void refresh();
  }, 15_000);
}
