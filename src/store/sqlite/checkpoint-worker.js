// JavaScript, since a thread must load it as it is, from the source or from the build.
import { parentPort, workerData } from "node:worker_threads";
import Database from "better-sqlite3";

const database = new Database(String(workerData), { fileMustExist: true });
database.pragma("synchronous = full");
database.pragma("fullfsync = on");

parentPort?.on("message", (/** @type {"checkpoint" | "close"} */ order) => {
  if (order === "close") {
    database.close();
    parentPort?.close();
  } else {
    database.pragma("wal_checkpoint(passive)");
    parentPort?.postMessage(null);
  }
});
