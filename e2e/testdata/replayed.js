// An expression: the archived page's window, whose frame in ReplayWeb.page lies deep in shadow roots.
(() => {
  const findDeep = (root, selector) => {
    for (const element of root?.querySelectorAll("*") ?? []) {
      const found = element.matches(selector) ? element : findDeep(element.shadowRoot, selector);
      if (found) return found;
    }
    return null;
  };
  const frame = document.querySelector("iframe#page") ?? findDeep(findDeep(document, "wr-coll-replay")?.shadowRoot, "iframe");
  if (!frame) throw new Error("the viewer shows no page yet");
  return frame.contentWindow;
})()
