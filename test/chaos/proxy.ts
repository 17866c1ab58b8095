import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** PostgreSQL's Sync message, which ends a statement. */
const SYNC = Buffer.from("S\0\0\0\x04");
const COMMITTED = "COMMIT\0";

interface Link {
  client: Socket;
  server: Socket;
  /** Nothing passes any more, and neither end is told. */
  silent: boolean;
  /** Whether its latest request has the text that `loseCommitAnswer` waits for. */
  marked: boolean;
}

interface Trap {
  texts: string[];
  sprung: () => void;
}

/** Stands between a node and PostgreSQL, and breaks their connections. */
export async function startProxy(port: number) {
  const links = new Set<Link>();
  const traps: { commit?: Trap; statement?: Trap } = {};
  const matches = (chunk: Buffer, trap?: Trap) => trap?.texts.every((text) => chunk.includes(text)) ?? false;
  const spring = (name: keyof typeof traps) => {
    traps[name]?.sprung();
    delete traps[name];
  };
  const cut = (link: Link) => {
    links.delete(link);
    link.client.destroy();
    link.server.destroy();
  };

  const listener = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const link = { client, server: connect({ port, host: "127.0.0.1", noDelay: true }), silent: false, marked: false };
    links.add(link);
    client.on("data", (chunk) => {
      if (link.silent) return;
      link.marked ||= matches(chunk, traps.commit);
      link.silent = matches(chunk, traps.statement) && chunk.includes(SYNC);
      link.server.write(link.silent ? chunk.subarray(0, chunk.lastIndexOf(SYNC)) : chunk);
      if (link.silent) spring("statement");
    });
    link.server.on("data", (chunk) => {
      if (link.silent) return;
      if (!link.marked || !chunk.includes(COMMITTED)) return void client.write(chunk);
      spring("commit");
      cut(link);
    });
    for (const socket of [client, link.server]) {
      for (const ending of ["end", "error"]) socket.on(ending, () => link.silent || cut(link));
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const own = (listener.address() as AddressInfo).port;
  const trap = (name: keyof typeof traps, texts: string[]) =>
    new Promise<void>((sprung) => (traps[name] = { texts, sprung }));

  return {
    url: `postgres://postgres@127.0.0.1:${own}/postgres`,
    /** New connections go to this port. */
    redirect: (to: number) => void (port = to),
    cutAll: () => links.forEach((link) => link.silent || cut(link)),
    /** Every connection of this moment goes half-open. New ones work. */
    silenceAll: () => links.forEach((link) => (link.silent = true)),
    /** The next transaction with a request that has these texts commits, and its sender never hears. */
    loseCommitAnswer: (...texts: string[]) => trap("commit", texts),
    /** The next statement with these texts goes half-open just before its end, where no timer of PostgreSQL's runs. */
    silenceMidStatement: (...texts: string[]) => trap("statement", texts),
    [Symbol.dispose]() {
      links.forEach(cut);
      listener.close();
    },
  };
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;
