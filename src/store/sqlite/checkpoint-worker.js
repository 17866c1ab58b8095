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
    // The second pass takes what was committed during the first, and leaves the writer little to finish.
    database.pragma("wal_checkpoint(passive)");
    database.pragma("wal_checkpoint(passive)");
    parentPort?.postMessage(null);
  }
});
