// Starts the page's module. This follows wasm-bindgen's own script, which defines `__wbg_init`.

const status = document.getElementById("status");

function compile({ module: url, length }) {
  return new Promise((resolve, reject) => {
    if (!globalThis.WebAssembly || !globalThis.OffscreenCanvas) throw new Error("this browser is too old; update it, or try another");
    const worker = new Worker(URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" })));
    worker.onerror = worker.onmessageerror = (event) => reject(new Error(event.message ?? "this browser will not run it"));
    worker.onmessage = ({ data: { come, module, failure, isDone } }) => {
      if (come) status.textContent = `Loading Farscroll… ${Math.min(100, Math.floor((100 * come) / length))}%`;
      if (module) resolve(module);
      if (failure) reject(new Error(failure));
      if (isDone) worker.terminate();
    };
    worker.postMessage(new URL(url, location).href);
  });
}

compile(document.body.dataset)
  .then((module) => __wbg_init({ module_or_path: module }))
  .catch((error) => {
    status.textContent = `Farscroll cannot start: ${error.message}.`;
    document.body.ariaBusy = false;
  });
