import { closeSync, constants, existsSync, fsyncSync, openSync, readFileSync, writeSync } from "node:fs";
import type { RestoreDetector } from "../store.ts";
import type { Connection } from "./connection.ts";

const WIDTH = 20;

/**
 * A file beside the database that holds the last event's number. Backups omit it, so a database that is behind the
 * file, or has none, was restored.
 */
export class HighWaterMarkFile implements RestoreDetector {
  private readonly path: string;
  private readonly writer: Connection;
  private file: number | undefined;

  constructor(database: string, writer: Connection) {
    this.path = `${database}-witness`;
    this.writer = writer;
  }

  name(): Promise<string> {
    return Promise.resolve("witness");
  }

  isBehind(): boolean {
    return !existsSync(this.path) || Number(readFileSync(this.path, "utf8")) > this.lastEvent();
  }

  markCurrent(): void {
    this.file ??= openSync(this.path, constants.O_WRONLY | constants.O_CREAT, 0o600);
    this.update();
    fsyncSync(this.file);
  }

  /** Call it after a commit, so that it is never ahead of an untouched database. */
  update(): void {
    if (this.file !== undefined) writeSync(this.file, String(this.lastEvent()).padStart(WIDTH), 0);
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private lastEvent(): number {
    return this.writer.prepare("select coalesce(max(sequence), 0) from events").pluck().get() as number;
  }
}
