/** Written ahead of the scripts by scripts.go. */
declare const pageConfig: { dateShift: number; seed: number; watchLookups: boolean };

/** Given to secrets.js by storage.go. */
declare const storedByOrigin: Record<string, Record<"local" | "session", Record<string, string> | null>> | null;
declare const reportPassword: (password: string) => void;

/** Given to worker.js by identity.go. */
declare const workerIdentity: { navigator: Record<string, string | string[] | null>; hasHints: boolean };
