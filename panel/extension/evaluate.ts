// What `browser`'s eval promises depends on whether Chrome or the polyfill provides it. The callback does not.
declare const chrome: {
  devtools: { inspectedWindow: { eval(code: string, where: object, callback: (result: unknown) => void): void } };
};

/** The value of an expression in the inspected page. There is none if it threw, or may not run there. */
export function evaluate(expression: string, where = {}): Promise<unknown> {
  return new Promise((resolve) => chrome.devtools.inspectedWindow.eval(expression, where, resolve));
}
