import { type Daemon, type DaemonOptions, type Folder, startDaemon } from "./daemon.ts";

/** A throwaway server on loopback, with its files in a temporary folder. */
export interface Service extends AsyncDisposable {
  url: string;
  port: number;
  /** Ends it with no orderly shutdown, and keeps its files. */
  crash(): Promise<void>;
  /** Starts it again after a crash, on the same port and files. */
  restart(): Promise<void>;
  /** Ends it and removes its files. */
  stop(): Promise<void>;
}

export async function startService(
  address: Pick<Service, "url" | "port">,
  folder: Folder,
  options: Omit<DaemonOptions, "folder">,
): Promise<Service> {
  const start = (): Promise<Daemon> => startDaemon({ ...options, folder: folder.path });
  let daemon = await start().catch((error: unknown) => {
    folder.remove();
    throw error;
  });
  const stop = async (): Promise<void> => {
    await daemon.end();
    folder.remove();
  };
  return {
    ...address,
    crash: () => daemon.end(),
    restart: async () => void (daemon = await start()),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
