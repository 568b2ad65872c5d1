// Fetches the module and starts it. This follows wasm-bindgen's own scripts, which define `__wbg_init` for the page's
// module and `wasm_bindgen` for the unpacker's.

async function download(url, length, status) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(`the server answered ${answer.status} for its program`);
  let come = 0;
  const counter = new TransformStream({
    transform(part, next) {
      come += part.length;
      status.textContent = `Loading Farscroll… ${Math.min(100, Math.floor((100 * come) / length))}%`;
      next.enqueue(part);
    },
  });
  const packed = await new Response(answer.body.pipeThrough(counter)).arrayBuffer();
  await wasm_bindgen({ module_or_path: Uint8Array.from(atob(UNPACKER), (letter) => letter.charCodeAt(0)) });
  return wasm_bindgen.unpack(new Uint8Array(packed));
}

const asModule = (bytes) => new Response(bytes, { headers: { "content-type": "application/wasm" } });

async function keep(cache, url, bytes) {
  for (const old of await cache.keys()) await cache.delete(old);
  await cache.put(url, asModule(bytes));
}

async function load(status, { module, length }) {
  if (!globalThis.WebAssembly || !globalThis.OffscreenCanvas) {
    throw new Error("this browser is too old; update it, or try another");
  }
  // It is kept here, unpacked, since a browser caches nothing by itself from a host that made its own certificate.
  const cache = await globalThis.caches?.open("farscroll-module").catch(() => undefined);
  const kept = await cache?.match(module).catch(() => undefined);
  const bytes = kept ? undefined : await download(module, length, status);
  // With no room for it, the next visit fetches it again.
  if (bytes && cache) keep(cache, module, bytes).catch(() => {});
  await __wbg_init({ module_or_path: kept ?? bytes });
}

const status = document.getElementById("status");
load(status, document.body.dataset).catch((error) => {
  status.textContent = `Farscroll cannot start: ${error.message}.`;
  document.body.ariaBusy = false;
});
