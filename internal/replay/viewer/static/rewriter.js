// Starts the service worker that rewrites archived pages.

const settings = new URLSearchParams({
  replayPrefix: "",
  injectScripts: "copal/static/page.js,ruffle/ruffle.js",
  allowProxyPaths: "ruffle/",
});

/** It has no records of its own, and asks the server for each. */
const collection = {
  msg_type: "addColl",
  name: "web",
  type: "live",
  file: { sourceUrl: "proxy:" },
  skipExisting: false,
  extraConfig: { prefix: "", isLive: false, archivePrefix: "/copal/record/", noPostToGet: true },
};

/** @type {(name: string, isWanted?: (event: any) => boolean) => Promise<void>} */
const workerEvent = (name, isWanted = () => true) =>
  new Promise((resolve) => navigator.serviceWorker.addEventListener(name, (event) => isWanted(event) && resolve()));

async function connect() {
  const controlled = workerEvent("controllerchange");
  await navigator.serviceWorker.register("/sw.js?" + settings);
  const { active } = await navigator.serviceWorker.ready;
  if (!navigator.serviceWorker.controller) {
    active?.postMessage("claim");
    await controlled;
  }
  const added = workerEvent("message", ({ data }) => data.msg_type === "collAdded");
  navigator.serviceWorker.controller?.postMessage(collection);
  await added;
}

/** Rejects with a sentence for the reader. */
export async function startRewriter() {
  if (!navigator.serviceWorker) {
    throw new Error("Replay needs a service worker. Browsers allow one only over HTTPS or on this machine.");
  }
  const tooLate = new Promise((_, reject) => setTimeout(reject, 60_000, new Error("The viewer did not start. Load the page again.")));
  await Promise.race([connect(), tooLate]);
}
