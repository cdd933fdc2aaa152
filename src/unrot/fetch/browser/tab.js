// Runs in each rendered page before the page's own scripts, and gives tab.py what it needs to know about the page.
// It also runs in the page's workers, which have no document.
(() => {
  const STAND_IN = "x-unrot-stand-in"; // a header of a stand-in answer, and the only member of its JSON body
  const SYNCHRONOUS = "x-unrot-synchronous";
  // What became of each stand-in's body, by its number. JSON that is parsed and never looked at was not used:
  // libraries such as axios parse every answer.
  const read = new Set(), parsed = new Set(), inspected = new Set();

  const wrap = (owner, name, around) => {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (!property) return;
    const part = property.get ? "get" : "value", original = property[part];
    property[part] = function (...given) { return around.call(this, original.apply(this, given), given); };
    Object.defineProperty(owner, name, property);
  };

  const watched = (value) => {
    if (value === null || typeof value !== "object" || !Object.hasOwn(value, STAND_IN)) return value;
    const number = String(value[STAND_IN]);
    parsed.add(number);
    const trap = (name) => (target, key) => {
      // A promise looks for `then` on every value that it passes on.
      if (key !== "then" && key !== Symbol.toStringTag) inspected.add(number);
      return Reflect[name](target, key);
    };
    return new Proxy({}, { get: trap("get"), has: trap("has"), ownKeys: trap("ownKeys") });
  };

  const noteRead = (number) => number && read.add(number);
  wrap(JSON, "parse", watched);
  wrap(Response.prototype, "json", function (promise) {
    return this.headers.has(STAND_IN) ? promise.then(watched) : promise;
  });
  for (const name of ["text", "blob", "arrayBuffer", "bytes", "formData", "body"]) {
    wrap(Response.prototype, name, function (value) { noteRead(this.headers.get(STAND_IN)); return value; });
  }
  for (const name of ["response", "responseText", "responseXML"]) {
    wrap(XMLHttpRequest.prototype, name, function (value) {
      noteRead(this.getResponseHeader(STAND_IN));
      return watched(value);
    });
  }
  // A synchronous request stops the page until it is answered, so it must not be left waiting.
  wrap(XMLHttpRequest.prototype, "open", function (_, given) {
    if (given.length > 2 && !given[2]) this.setRequestHeader(SYNCHRONOUS, "1");
  });

  // The browser tells of a worker only some time after it was made, so the page itself has to count them.
  let workersMade = 0;
  const stoppedWorkers = new Set();
  if (globalThis.Worker) {
    wrap(Worker.prototype, "terminate", function () { stoppedWorkers.add(this); });
    globalThis.Worker = new Proxy(Worker, {
      construct(...given) {
        const worker = Reflect.construct(...given);
        workersMade += 1;
        // An ErrorEvent comes from a worker that runs. A plain one means that its script did not load.
        worker.addEventListener("error", (event) => event instanceof ErrorEvent || stoppedWorkers.add(worker));
        return worker;
      },
    });
  }

  // A page may draw its content from a timer. One that a timer sets again and again is a clock or a poll.
  const DEEPEST_TIMER = 3;
  const timers = new Map(); // the delay of each timer that is yet to run, by its number
  let depth = 0;
  const { setTimeout: setTimer, clearTimeout: clearTimer } = globalThis;
  globalThis.setTimeout = (work, delay, ...given) => {
    if (typeof work !== "function") return setTimer(work, delay, ...given);
    const ownDepth = depth + 1;
    const number = setTimer(() => {
      timers.delete(number);
      depth = ownDepth;
      try { work.apply(globalThis, given); } finally { depth = 0; }
    }, delay);
    if (ownDepth <= DEEPEST_TIMER) timers.set(number, Number(delay) || 0);
    return number;
  };
  globalThis.clearTimeout = (number) => { timers.delete(number); clearTimer(number); };

  const FRAME = "nav, header, footer, aside";
  const MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #react-root, app-root";
  const SPINNERS = "[role=progressbar]:not([aria-valuenow]), progress:not([value])," +
    "[class*=spinner i], [class*=skeleton i], [class~=loader i], [class~=loading i]:not(html, body)";
  const LOADING = "loading|please wait|fetching|chargement|wird geladen|cargando";
  const SAYS_LOADING = new RegExp(`^(?:(?:${LOADING})(?:[ ,].{0,30})?(?:…|\\.\\.\\.)|loading|please wait)$`, "i");
  const A_SENTENCE = 60, A_PARAGRAPH = 200; // characters
  let hasStyles = false;

  const isShown = (element) => {
    if (element.closest(`${FRAME}, h1, h2, h3, a, button, pre, code`)) return false;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect(); // A spinner has no size until its style sheet is there.
    return !hasStyles || (box.width > 1 && box.height > 1 && box.bottom > 0 && box.right > 0);
  };

  const isEmptyMountPoint = (one) => !one.shadowRoot && !one.innerHTML.trim() && !one.closest(FRAME);

  const isLoading = (text) => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const saysSo = (one) => !one.firstElementChild && SAYS_LOADING.test(one.textContent.trim()) && isShown(one);
    if (SAYS_LOADING.test(text) || all("[aria-busy=true]").some(isShown)) return true;
    if (new RegExp(LOADING, "i").test(text) && all("body *").some(saysSo)) return true;
    // Class names say less, so they count only on a page that has little else.
    const frames = all(FRAME).filter((one) => !one.parentElement.closest(FRAME) && one.checkVisibility());
    const mainText = text.length - frames.reduce((sum, one) => sum + (one.innerText?.length ?? 0), 0);
    if (mainText < A_PARAGRAPH && all(SPINNERS).some(isShown)) return true;
    return mainText < A_SENTENCE && all(MOUNT_POINTS).some(isEmptyMountPoint);
  };

  const shadowRoots = (node) => [...node.querySelectorAll("*")].flatMap(
    (element) => (element.shadowRoot ? [element.shadowRoot, ...shadowRoots(element.shadowRoot)] : []),
  );

  const tools = {
    look: () => {
      const text = (document.body?.innerText ?? "").trim();
      return {
        elements: document.getElementsByTagName("*").length,
        links: document.links.length,
        text: text.slice(0, 20000),
        is_loading: isLoading(text),
        has_run_scripts: document.readyState === "complete",
        address: location.href,
        shortest_timer: timers.size ? [...timers.values()].reduce((one, other) => Math.min(one, other)) / 1000 : null,
        workers_made: workersMade,
        workers_stopped: stoppedWorkers.size,
      };
    },

    scripts: () => [...document.scripts].map((script) => script.src),

    styleSheets: () => [...document.querySelectorAll("link[rel=stylesheet][href]")]
      .filter((link) => matchMedia(link.media || "all").matches).map((link) => link.href),

    addStyles: (texts) => {
      for (const text of texts) {
        const sheet = new CSSStyleSheet();
        sheet.replaceSync(text);
        document.adoptedStyleSheets.push(sheet);
        hasStyles = true;
      }
    },

    usedStandIns: () => [...inspected, ...[...read].filter((number) => !parsed.has(number))].map(Number),

    // Everything that a verdict can rest on: links, anchors, and the headings that would say "not found".
    outline: () => [document, ...shadowRoots(document)].flatMap((root) => [
      ...[...root.querySelectorAll("a[href], img[src]")].map((one) => one.getAttribute("href") ?? one.src),
      ...[...root.querySelectorAll("[id]:not(script, style, iframe)")].map((one) => `#${one.getAttribute("id")}`),
      ...[...root.querySelectorAll("title, h1, h2, h3")].map((one) => one.tagName + one.textContent.replace(/\d/g, "")),
    ]),

    serialise: () => {
      const base = document.createElement("base");
      base.href = document.baseURI;
      document.head?.prepend(base);
      document.querySelectorAll("noscript").forEach((element) => element.remove());
      const root = document.documentElement;
      return root.getHTML?.({ shadowRoots: shadowRoots(document) }) ?? root.innerHTML;
    },
  };
  Object.defineProperty(globalThis, "__unrot", { value: Object.freeze(tools) });
})();
