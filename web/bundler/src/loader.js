// Fetches the module and starts it. This follows wasm-bindgen's own script, which defines `__wbg_init`.

// The module is kept here, since a browser caches nothing from a host that made its own certificate.
async function fetchModule(url) {
  const cache = await globalThis.caches?.open("farscroll-module").catch(() => undefined);
  const kept = await cache?.match(url);
  if (kept) return kept;
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(`the server answered ${answer.status} for its program`);
  const copy = answer.clone();
  const keep = async () => {
    for (const old of await cache.keys()) await cache.delete(old);
    await cache.put(url, copy);
  };
  // With no room for it, the next visit fetches it again.
  if (cache) keep().catch(() => {});
  return answer;
}

function progress(status, length) {
  let come = 0;
  return new TransformStream({
    transform(part, next) {
      come += part.length;
      status.textContent = `Loading Farscroll… ${Math.min(100, Math.floor((100 * come) / length))}%`;
      next.enqueue(part);
    },
  });
}

async function load(status, { module, length }) {
  if (!globalThis.WebAssembly || !globalThis.DecompressionStream || !globalThis.OffscreenCanvas) {
    throw new Error("this browser is too old. It needs Chrome or Edge 96, Firefox 113, or Safari 16.4");
  }
  // It is unpacked here, and not by the browser, so that a static host needs no setting up.
  const packed = (await fetchModule(module)).body.pipeThrough(progress(status, length));
  const bytes = packed.pipeThrough(new DecompressionStream("gzip"));
  await __wbg_init({ module_or_path: new Response(bytes, { headers: { "content-type": "application/wasm" } }) });
}

const status = document.getElementById("status");
load(status, document.body.dataset).catch((error) => {
  status.textContent = `Farscroll cannot start: ${error.message}.`;
});
