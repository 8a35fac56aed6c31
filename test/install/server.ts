// A git host and an npm registry, on one loopback port.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

export interface Packed {
  manifest: { name: string; version: string };
  tarball: Buffer;
}

/** Serves `folder` under /git/, and the published packages. npm is sent to `upstream` for any other package. */
export async function startServer(folder: string, upstream: string) {
  const published = new Map<string, string | Buffer>();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, url);
    if (pathname.startsWith("/git/")) {
      const file = await readFile(join(folder, pathname)).catch(() => undefined);
      response.writeHead(file ? 200 : 404).end(file);
    } else if (published.has(pathname)) response.end(published.get(pathname));
    else response.writeHead(302, { location: upstream.replace(/\/$/, "") + pathname }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function publish({ manifest, tarball }: Packed): void {
    const { name, version } = manifest;
    const path = `/${name}/-/${name}-${version}.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}` };
    const versions = { [version]: { ...manifest, dist } };
    published.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: version }, versions })).set(path, tarball);
  }

  return { url, publish, close: () => server.close().closeAllConnections() };
}
