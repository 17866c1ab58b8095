// Bounds what a peer can make the server hold merely by connecting, sending slowly, or not waiting for its answers.
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { SECOND } from "../domain/time.ts";
import { MAX_JSON_BYTES } from "./bodies.ts";

/** Connections that are idle or still sending. Past this the oldest is dropped, so a new one is never kept out. */
const MAX_IDLE_OR_SENDING = 4096;
/** A header of a few bytes costs a hundred to keep. */
const MAX_HEADERS = 100;
const BODY_LIMIT_SECONDS = 10;
/** An upload earns another second for each so many bytes, so a poor link can still send a large statement. */
const MIN_UPLOAD_BYTES_PER_SECOND = 8 * 1024;
const TIMED_OUT = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n";

/** Private to Node.js. No public option limits pipelining: `maxRequestsPerSocket` still parses and queues each request. */
interface Parser {
  onIncoming?: (request: IncomingMessage, keepAlive: boolean) => number;
}
const STOP_PARSING = -1;

interface Peer {
  /** Whether the parser's hook has been called for this connection. */
  isHooked: boolean;
  /** The answer to its latest request. */
  response: ServerResponse | null;
  /** Requests whose answers have not left yet. */
  unanswered: number;
  mayUpload: boolean;
  /** How long the latest request's body has been arriving. */
  seconds: number;
  bytesBefore: number;
}

export class Connections {
  private readonly peers = new Map<Socket, Peer>();
  /** Oldest first. A connection stays here while its request is being answered, so `markIdle` checks before it drops. */
  private readonly idleOrSending = new Set<Socket>();

  constructor(server: Server) {
    // Node.js silently discards headers past this count. Keeping one extra lets `admit` see that there were too many.
    server.maxHeadersCount = MAX_HEADERS + 1;
    server.on("connection", (socket: Socket & { parser?: Parser }) => this.open(socket, socket.parser));
    const timer = setInterval(() => this.dropSlowBodies(), SECOND).unref();
    server.on("close", () => clearInterval(timer));
  }

  /** Returns false if the request has been refused, and must not be handled. */
  admit(request: IncomingMessage, response: ServerResponse, mayUpload: boolean): boolean {
    const { socket, rawHeaders } = request;
    const peer = this.peers.get(socket);
    // Where the parser's hook is absent or never called, pipelining is refused here, at a higher cost in memory.
    if (!peer || (!peer.isHooked && !this.countRequest(peer, request))) return false;
    peer.response = response;
    peer.mayUpload = mayUpload;
    peer.seconds = 0;
    peer.bytesBefore = socket.bytesRead;
    response.on("finish", () => {
      if (!this.peers.has(socket)) return;
      peer.unanswered--;
      if (peer.response === response && request.complete) peer.response = null;
      this.markIdle(socket);
    });
    if (rawHeaders.length <= 2 * MAX_HEADERS) return true;
    response.writeHead(431, { connection: "close" }).end();
    return false;
  }

  private open(socket: Socket, parser: Parser | undefined): void {
    const peer: Peer = { isHooked: false, response: null, unanswered: 0, mayUpload: false, seconds: 0, bytesBefore: 0 };
    this.peers.set(socket, peer);
    // Destroying the socket alone would leave Node.js to parse what it has already read, which can be thousands of
    // requests on each of many connections. Only the parser's hook can stop that.
    const onIncoming = parser?.onIncoming;
    if (parser && typeof onIncoming === "function") {
      parser.onIncoming = (request, keepAlive) => {
        peer.isHooked = true;
        return this.countRequest(peer, request) ? onIncoming(request, keepAlive) : STOP_PARSING;
      };
    }
    socket.on("close", () => this.drop(socket));
    this.markIdle(socket);
  }

  /** Drops the connection and returns false if the peer is pipelining: it has not waited for its last answer. */
  private countRequest(peer: Peer, request: IncomingMessage): boolean {
    // An answer that has been ended may reach the peer just before its "finish" event reaches us.
    if (peer.unanswered > (peer.response?.writableEnded ? 1 : 0)) {
      this.drop(request.socket);
      return false;
    }
    peer.unanswered++;
    return true;
  }

  private markIdle(socket: Socket): void {
    this.idleOrSending.delete(socket);
    this.idleOrSending.add(socket);
    if (this.idleOrSending.size <= MAX_IDLE_OR_SENDING) return;
    const [oldest = socket] = this.idleOrSending;
    this.idleOrSending.delete(oldest);
    const peer = this.peers.get(oldest);
    const { response } = peer ?? {};
    const isBeingAnswered = response && !response.writableEnded && response.req.complete;
    // A large upload is spared too: only a caller with a key is allowed to send more than MAX_JSON_BYTES.
    if (!isBeingAnswered && !(peer && uploadedBytes(oldest, peer) > MAX_JSON_BYTES)) this.drop(oldest);
  }

  /** Counts timer ticks, not elapsed time, so that a sender is not blamed for a time when this process was stalled. */
  private dropSlowBodies(): void {
    for (const [socket, peer] of this.peers) {
      const { response } = peer;
      if (!response || response.req.complete) continue;
      if (++peer.seconds <= BODY_LIMIT_SECONDS + uploadedBytes(socket, peer) / MIN_UPLOAD_BYTES_PER_SECOND) continue;
      if (response.socket && !response.headersSent) socket.write(TIMED_OUT);
      this.drop(socket);
    }
  }

  private drop(socket: Socket): void {
    this.peers.delete(socket);
    this.idleOrSending.delete(socket);
    socket.destroy();
  }
}

/** How much of an upload has come. One that has been refused counts for nothing. */
function uploadedBytes(socket: Socket, { response, mayUpload, bytesBefore }: Peer): number {
  return mayUpload && response?.writableEnded === false ? socket.bytesRead - bytesBefore : 0;
}
