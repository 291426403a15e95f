import browser from 'webextension-polyfill';
import type { Source } from '../../src/common/stack.ts';

/** Chrome's own members, which the polyfill passes through but does not declare. */
const panels = browser.devtools.panels as typeof browser.devtools.panels & {
  setThemeChangeHandler(handler: (theme: string) => void): void;
  openResource(url: string, line: number, column: number): void;
};

export function followTheme(): void {
  const apply = (theme: string): void => {
    document.documentElement.dataset['theme'] = theme === 'dark' ? 'dark' : 'light';
  };
  apply(panels.themeName);
  panels.setThemeChangeHandler(apply);
}

export function openInSources({ url, line, column }: Source): void {
  panels.openResource(url, Math.max(line - 1, 0), Math.max(column - 1, 0));
}

export function reloadPage(): void {
  browser.devtools.inspectedWindow.reload();
}

/** A page cannot link to a chrome:// address, but an extension can open one. */
export function openTab(url: string): void {
  void browser.tabs.create({ url });
}
