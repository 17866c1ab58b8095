// Bounds what a peer can make the server hold merely by connecting, sending slowly, or not waiting for its answers.
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { SECOND } from "../domain/time.ts";
import { MAX_JSON_BYTES } from "./bodies.ts";

/** Connections that are idle or still sending. Past this the oldest is dropped, so a new one is never kept out. */
const MAX_AWAITED = 4096;
/** A header of a few bytes costs a hundred to keep. */
const MAX_HEADERS = 100;
const BODY_LIMIT_SECONDS = 10;
/** An upload earns another second for each so many bytes, so a poor link can still send a large statement. */
const UPLOAD_BYTES_A_SECOND = 8 * 1024;
const TIMED_OUT = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n";

/** Node.js does not document this hook, but has no other that comes before it queues a request, or can stop it. */
interface Parser {
  onIncoming: (request: IncomingMessage, keepAlive: boolean) => number;
}
const STOP_PARSING = -1;

interface Peer {
  /** The answer to its latest request. */
  response: ServerResponse | null;
  /** Requests whose answers have not left yet. */
  unanswered: number;
  mayUpload: boolean;
  /** Spent on the latest request's body. */
  seconds: number;
  bytesBefore: number;
}

export class Connections {
  private readonly peers = new Map<Socket, Peer>();
  /** Oldest first. It may also hold some that are now waiting for us. */
  private readonly awaited = new Set<Socket>();

  constructor(server: Server) {
    // Node.js leaves out the rest in silence, so one more is kept, to show that there were too many.
    server.maxHeadersCount = MAX_HEADERS + 1;
    server.on("connection", (socket: Socket & { parser: Parser }) => this.open(socket, socket.parser));
    const timer = setInterval(() => this.cutSlowBodies(), SECOND).unref();
    server.on("close", () => clearInterval(timer));
  }

  /** False if the request has been dealt with here. */
  admit({ socket, rawHeaders }: IncomingMessage, response: ServerResponse, mayUpload: boolean): boolean {
    const peer = this.peers.get(socket);
    if (!peer) return false;
    peer.response = response;
    peer.mayUpload = mayUpload;
    peer.seconds = 0;
    peer.bytesBefore = socket.bytesRead;
    response.on("finish", () => {
      if (!this.peers.has(socket)) return;
      peer.unanswered--;
      if (peer.response === response && response.req.complete) peer.response = null;
      this.await(socket);
    });
    if (rawHeaders.length <= 2 * MAX_HEADERS) return true;
    response.writeHead(431, { connection: "close" }).end();
    return false;
  }

  private open(socket: Socket, parser: Parser): void {
    const peer: Peer = { response: null, unanswered: 0, mayUpload: false, seconds: 0, bytesBefore: 0 };
    this.peers.set(socket, peer);
    // Closing is not enough: Node.js would parse the rest of what it has read, which can be thousands of requests,
    // and keep them all until it has done the same for every other connection that is ready.
    const { onIncoming } = parser;
    parser.onIncoming = (request, keepAlive) => {
      if (isPipelining(peer)) {
        this.drop(socket);
        return STOP_PARSING;
      }
      peer.unanswered++;
      return onIncoming(request, keepAlive);
    };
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

  /** It counts its own turns, not the time: while we are too busy to read a body, its sender is not the slow one. */
  private cutSlowBodies(): void {
    for (const [socket, peer] of this.peers) {
      const { response } = peer;
      if (!response || response.req.complete) continue;
      if (++peer.seconds <= BODY_LIMIT_SECONDS + uploaded(socket, peer) / UPLOAD_BYTES_A_SECOND) continue;
      if (response.socket && !response.headersSent) socket.write(TIMED_OUT);
      this.drop(socket);
    }
  }

  private drop(socket: Socket): void {
    this.peers.delete(socket);
    this.awaited.delete(socket);
    socket.destroy();
  }
}

/** For a peer that begins another request. It may have had its last answer a moment before we hear that it has left. */
function isPipelining({ unanswered, response }: Peer): boolean {
  return unanswered > (response?.writableEnded ? 1 : 0);
}

/** How much of an upload has come. One that has been refused counts for nothing. */
function uploaded(socket: Socket, { response, mayUpload, bytesBefore }: Peer): number {
  return mayUpload && response?.writableEnded === false ? socket.bytesRead - bytesBefore : 0;
}
