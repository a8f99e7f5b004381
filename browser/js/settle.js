// Tells Go whether a document has work left that the network does not show.

/** @type {Set<unknown>} Work that the browser does off the page's thread. */
const pendingWork = new native.Set();
let mutationsReported = 0;

/** @param {Promise<unknown>} work */
function awaitWork(work) {
  const finish = () => pendingWork.delete(work);
  pendingWork.add(work);
  work.then(finish, finish);
}

/**
 * @param {EventTarget} target
 * @param {string[]} types
 * @returns {Promise<unknown>}
 */
function firstEvent(target, ...types) {
  return new native.Promise((done) => {
    for (const type of types) native.listen.call(target, type, done, { once: true });
  });
}

for (const [owner, names] of /** @type {Array<[any, string[]]>} */ ([
  [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  [Response.prototype, ["json", "text", "blob", "arrayBuffer"]],
  [Blob.prototype, ["text", "arrayBuffer"]],
  [window, ["createImageBitmap"]],
  [globalThis.SubtleCrypto?.prototype, ["digest", "decrypt", "importKey", "deriveKey", "sign"]],
  [globalThis.CacheStorage?.prototype, ["open", "match"]],
  [globalThis.Cache?.prototype, ["match", "put"]],
])) {
  for (const name of names) {
    intercept(owner, name, (start, self, args) => {
      const work = Reflect.apply(start, self, args);
      awaitWork(work);
      return work;
    });
  }
}

intercept(IDBFactory.prototype, "open", (open, self, args) => {
  const request = Reflect.apply(open, self, args);
  awaitWork(firstEvent(request, "success", "error"));
  return request;
});

intercept(IDBDatabase.prototype, "transaction", (begin, self, args) => {
  const transaction = Reflect.apply(begin, self, args);
  awaitWork(firstEvent(transaction, "complete", "abort"));
  return transaction;
});

// A service worker fetches most while it installs.
intercept(globalThis.ServiceWorkerContainer?.prototype, "register", (register, self, args) => {
  const registering = Reflect.apply(register, self, args);
  awaitWork(
    registering.then(
      (/** @type {ServiceWorkerRegistration} */ { installing }) => installing && firstEvent(installing, "statechange"),
    ),
  );
  return registering;
});

const changeObserver = new MutationObserver((records) => {
  mutationCount += records.length;
  if (document.readyState === "loading") return; // which counts as busy anyway
  for (const record of records) {
    if (record.attributeName === "src") requestsBegun++;
    for (const node of record.addedNodes) {
      if (node instanceof Element && node.matches("script[src], link[href], iframe[src]")) requestsBegun++;
      // A script that has come still has to be compiled.
      if (node instanceof HTMLScriptElement && node.src && !node.noModule && /^$|script|module/.test(node.type)) {
        awaitWork(firstEvent(node, "load", "error"));
      }
    }
  }
});

/** @param {Node} root */
function observeChanges(root) {
  changeObserver.observe(root, { subtree: true, childList: true, attributes: true });
}
watchEachDocument(() => observeChanges(document));
shadowRootWatchers.push(observeChanges);

/** Reports whether scripts may run here. In a sandbox that forbids them, no callback would ever come. */
function callbacksRun() {
  let ran = false;
  const probe = new EventTarget();
  native.listen.call(probe, "probe", () => (ran = true));
  probe.dispatchEvent(new Event("probe"));
  return ran;
}

/** Waits for a frame to be drawn, and so for observers to be told. Chrome draws none for a hidden frame. */
function nextFrame() {
  framesWanted = 0;
  releaseFrames();
  return new native.Promise((done) => {
    native.requestAnimationFrame(done);
    native.setTimeout(done, window === top ? 250 : 20);
  });
}

/**
 * Waits for the page's thread to run out of tasks, and reports whether it did.
 * @returns {Promise<boolean>}
 */
function threadIdle() {
  return new native.Promise((done) => native.requestIdleCallback(({ didTimeout }) => done(!didTimeout), { timeout: 100 }));
}

let loadingIgnored = false;

/** @type {Array<() => Promise<void>>} What other scripts have to do before a document can be idle. */
const beforeTick = [];

/**
 * Advances the clock, lets the document do what it has to, and reports on it.
 * @param {{ jump: number, paint: boolean, ignorePending: boolean, reactionsOnly: boolean }} request see settle.go
 */
async function tick({ jump, paint, ignorePending, reactionsOnly }) {
  if (!callbacksRun()) return {};
  for (const prepare of beforeTick) await prepare();
  if (ignorePending) {
    pendingWork.clear();
    loadingIgnored = true;
  }
  const used = jump > 0 ? await advanceClock(jump) : 0;
  if (paint || framesWanted > 0 || mutationCount !== mutationsReported) {
    await nextFrame();
    mutationsReported = mutationCount;
    await threadIdle();
  }
  const changed = mutationCount !== mutationsReported;
  const loading = document.readyState !== "complete" && !loadingIgnored;
  return { used, changed, busy: loading || pendingWork.size > 0, nextTimer: timeToNextTimer(reactionsOnly) };
}

expose({ tick });
