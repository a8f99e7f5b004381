// Sends the console's forms to the API, and keeps the parts of a screen that are marked data-live up to date.
{
  const alertBox = /** @type {HTMLElement} */ (document.getElementById("alert"));

  /** @param {string} message */
  const showError = (message) => Object.assign(alertBox, { textContent: message, hidden: !message });

  /** @param {HTMLInputElement} field */
  const valueOf = async (field) => {
    if (field.type === "checkbox") return field.checked;
    if (field.type === "file") return field.files?.[0]?.text();
    if ("lines" in field.dataset) return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
    if (field.type === "number") return field.value === "" ? undefined : field.valueAsNumber;
    return "json" in field.dataset ? JSON.parse(field.value) : field.value;
  };

  /** @type {(form: HTMLFormElement, pressed: HTMLElement | null) => Promise<void>} */
  const send = async (form, pressed) => {
    /** @type {Record<string, unknown>} */
    const body = {};
    for (const field of /** @type {Iterable<HTMLInputElement>} */ (form.elements)) {
      if (field.name && (field.type !== "submit" || field === pressed)) body[field.name] = await valueOf(field);
    }
    const [method, path] = String(form.dataset.api).split(" ");
    const response = await fetch("/api/v1" + path, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(60_000) });
    const result = await response.json();
    showError(result.error && !response.ok ? result.error : "");
    if (!response.ok) return;
    if (form.dataset.then === "job") return location.assign("/jobs/" + result.id);
    if (form.dataset.then === "token") showLink(result.secret);
    if (!("keep" in form.dataset)) form.reset();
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

  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!form.dataset.api) return;
    event.preventDefault();
    if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
    form.ariaBusy = "true";
    send(form, event.submitter)
      .catch(() => showError("The server did not respond. Check that it is running, and try again."))
      .finally(() => (form.ariaBusy = null));
  });
  alertBox.addEventListener("click", () => showError(""));

  /**
   * Changes only what differs, so that the focus, a press of the mouse and loaded images all stay.
   * @type {(shown: Node, fresh: Node) => void}
   */
  const updateNode = (shown, fresh) => {
    if (shown.isEqualNode(fresh)) return;
    if (!(shown instanceof Element && fresh instanceof Element) || shown.tagName !== fresh.tagName) {
      return void shown.parentNode?.replaceChild(fresh, shown);
    }
    for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    const [old, recent] = [[...shown.childNodes], [...fresh.childNodes]];
    recent.forEach((child, i) => (old[i] ? updateNode(old[i], child) : shown.append(child)));
    for (const child of old.slice(recent.length)) child.remove();
  };

  let refreshing = false;
  let stale = false;
  const refresh = async () => {
    stale = true;
    if (refreshing) return;
    refreshing = true;
    try {
      while (stale) {
        stale = false;
        const response = await fetch(location.href, { signal: AbortSignal.timeout(60_000) });
        if (response.status === 401) return location.reload();
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        for (const part of document.querySelectorAll("[data-live]")) updateNode(part, page.getElementById(part.id) ?? part);
      }
    } finally {
      refreshing = false;
    }
  };

  // A browser has only six connections to a server, so a hidden tab gives its own back.
  const watched = document.querySelector("[data-live]")?.getAttribute("data-live");
  /** @type {EventSource | undefined} */
  let events;
  const listen = () => {
    events?.close();
    if (document.hidden || watched == null || watched === "none") return;
    events = new EventSource("/api/v1/events");
    events.addEventListener("open", refresh);
    events.addEventListener("job", (event) => (watched === "" || JSON.parse(event.data).id === watched) && refresh());
  };
  document.addEventListener("visibilitychange", listen);
  listen();
}
