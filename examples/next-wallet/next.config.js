// paidonce loads a native module, a worker and the console's files from its own folder, so it must not be bundled.
export default { serverExternalPackages: ["paidonce"] };
