// Registered only for origins that have an override. The relay, which may run before or after this, reads the flag.
globalThis.webmcpLensExpectsOverrides = true;
// oxlint-disable-next-line typescript/no-unsafe-call -- this file is copied as it is, so it can have no types
globalThis.webmcpLensPing?.();
