import browser from 'webextension-polyfill';

/** The built file of a content script, whose name the bundler chooses. */
export function scriptFiles(name: 'hook' | 'relay' | 'watch'): string[] {
  const files = (browser.runtime.getManifest().content_scripts ?? []).flatMap((script) => script.js ?? []);
  return files.filter((file) => file.includes(`${name}.iife`));
}
