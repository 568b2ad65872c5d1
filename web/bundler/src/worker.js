// Fetches, unpacks and compiles the page's module. It is a worker so that all the memory which that takes goes with it.
// This follows the unpacker's own script, which defines `wasm_bindgen`.

async function download(url, onProgress) {
  const answer = await fetch(url);
  if (!answer.ok) throw new Error(`the server answered ${answer.status} for its program`);
  let come = 0;
  const counter = new TransformStream({
    transform(part, next) {
      onProgress((come += part.length));
      next.enqueue(part);
    },
  });
  const packed = await new Response(answer.body.pipeThrough(counter)).arrayBuffer();
  await wasm_bindgen({ module_or_path: Uint8Array.from(atob(MODULE), (letter) => letter.charCodeAt(0)) });
  return wasm_bindgen.unpack(new Uint8Array(packed));
}

async function keep(cache, url, bytes) {
  for (const old of await cache.keys()) await cache.delete(old);
  await cache.put(url, new Response(bytes));
}

// It is kept here, since a browser caches nothing by itself from a host that made its own certificate.
async function load(url) {
  const cache = await globalThis.caches?.open("farscroll-module").catch(() => undefined);
  const kept = await cache?.match(url).then((answer) => answer?.arrayBuffer()).catch(() => undefined);
  const bytes = kept ?? (await download(url, (come) => postMessage({ come })));
  postMessage({ module: await WebAssembly.compile(bytes) });
  // With no room for it, the next visit fetches it again.
  if (cache && !kept) await keep(cache, url, bytes).catch(() => {});
}

onmessage = ({ data: url }) => load(url).catch((error) => postMessage({ failure: error.message })).then(() => postMessage({ isDone: true }));
