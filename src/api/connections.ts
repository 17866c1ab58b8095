// Bounds what a peer can make the server hold merely by connecting, sending slowly, or not waiting for its answers.
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { SECOND } from "../domain/time.ts";
import { MAX_JSON_BYTES } from "./bodies.ts";

/** Connections that are idle or still sending. Past this the oldest is dropped, so a new one is never kept out. */
const MAX_AWAITED = 4096;
/** Requests that were sent before the one ahead of them was answered, over all connections. */
const MAX_PIPELINED = 8192;
const BODY_LIMIT_MS = 10 * SECOND;
/** An upload earns another second for each so many bytes, so a poor link can still send a large statement. */
const UPLOAD_BYTES_A_SECOND = 8 * 1024;
const TIMED_OUT = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n";

interface Peer {
  /** The answer to its latest request. */
  response: ServerResponse | null;
  mayUpload: boolean;
  askedAt: number;
  bytesBefore: number;
  pipelined: number;
}

export class Connections {
  private readonly peers = new Map<Socket, Peer>();
  /** Oldest first. It may also hold some that are now waiting for us. */
  private readonly awaited = new Set<Socket>();
  private pipelined = 0;

  constructor(server: Server) {
    server.on("connection", (socket: Socket) => this.open(socket));
    const timer = setInterval(() => this.cutSlowBodies(), SECOND).unref();
    server.on("close", () => clearInterval(timer));
  }

  /** False if the request must be ignored, because its connection has been dropped. */
  admit({ socket }: IncomingMessage, response: ServerResponse, mayUpload: boolean): boolean {
    const peer = this.peers.get(socket);
    if (!peer) return false;
    // Node.js gives a response its socket only when its turn comes, and holds any number of them meanwhile.
    const behind = response.socket === null ? 1 : 0;
    if (behind && this.pipelined >= MAX_PIPELINED) {
      this.drop(socket);
      return false;
    }
    peer.pipelined += behind;
    this.pipelined += behind;
    peer.response = response;
    peer.mayUpload = mayUpload;
    peer.askedAt = performance.now();
    peer.bytesBefore = socket.bytesRead;
    response.on("finish", () => {
      if (!this.peers.has(socket)) return;
      peer.pipelined -= behind;
      this.pipelined -= behind;
      if (peer.response === response && response.req.complete) peer.response = null;
      this.await(socket);
    });
    return true;
  }

  private open(socket: Socket): void {
    this.peers.set(socket, { response: null, mayUpload: false, askedAt: 0, bytesBefore: 0, pipelined: 0 });
    socket.on("close", () => this.drop(socket));
    this.await(socket);
  }

  private await(socket: Socket): void {
    this.awaited.delete(socket);
    this.awaited.add(socket);
    if (this.awaited.size <= MAX_AWAITED) return;
    const [oldest = socket] = this.awaited;
    this.awaited.delete(oldest);
    const peer = this.peers.get(oldest);
    const { response } = peer ?? {};
    const atWork = response && !response.writableEnded && response.req.complete;
    // Only a caller with a key gets to send more than that.
    if (!atWork && !(peer && uploaded(oldest, peer) > MAX_JSON_BYTES)) this.drop(oldest);
  }

  private cutSlowBodies(): void {
    const now = performance.now();
    for (const [socket, peer] of this.peers) {
      const { response, askedAt } = peer;
      if (!response || response.req.complete) continue;
      const earnedMs = (uploaded(socket, peer) / UPLOAD_BYTES_A_SECOND) * SECOND;
      if (now <= askedAt + BODY_LIMIT_MS + earnedMs) continue;
      if (response.socket && !response.headersSent) socket.write(TIMED_OUT);
      this.drop(socket);
    }
  }

  private drop(socket: Socket): void {
    this.pipelined -= this.peers.get(socket)?.pipelined ?? 0;
    this.peers.delete(socket);
    this.awaited.delete(socket);
    socket.destroy();
  }
}

/** How much of an upload has come. One that has been refused counts for nothing. */
function uploaded(socket: Socket, { response, mayUpload, bytesBefore }: Peer): number {
  return mayUpload && response?.writableEnded === false ? socket.bytesRead - bytesBefore : 0;
}
