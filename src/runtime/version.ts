/** A test holds this to package.json. Reading that file instead would fail inside a shop's bundle. */
export const VERSION = "0.1.0";
