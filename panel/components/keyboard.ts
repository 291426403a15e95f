/** A key handler that closes something on Escape. */
export function onEscape(close: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== 'Escape' || event.isComposing || event.defaultPrevented) return;
    event.preventDefault();
    close();
  };
}

/** DevTools listens on the document, and toggles its console drawer on any Escape that gets that far. */
export function keepUsedEscapes(): void {
  document.body.addEventListener('keydown', (event) => {
    const popover = document.querySelector<HTMLElement>(':popover-open');
    const { target } = event;
    if (popover) onEscape(() => popover.hidePopover())(event);
    else if (target instanceof HTMLInputElement && target.type === 'search' && target.value !== '')
      onEscape(() => Object.assign(target, { value: '' }).dispatchEvent(new Event('input')))(event);
    if (event.key === 'Escape' && event.defaultPrevented) event.stopPropagation();
  });
}

/** When the focused element goes, the focus returns to where it last was in the view, or else to the details or the list. */
export function keepFocus(main: HTMLElement): void {
  let visited: HTMLElement[] = [];
  /** It stays so until there is something to focus, since the next view may still be loading. */
  let isLost = false;
  /** The page can take a field away under the person's hands, and their next space must not press a button. */
  let isTyping = false;
  const find = (selector: string): HTMLElement | null => main.querySelector(selector);
  const note = ({ target, key }: Event & { key?: string }): void => {
    const element = target as HTMLElement;
    visited = [...visited.filter((earlier) => earlier !== element), element];
    isTyping = element.matches(':read-write') && key !== 'Enter' && key !== 'Escape';
  };
  for (const type of ['focusin', 'keydown']) main.addEventListener(type, note, { capture: true });
  new MutationObserver(() => {
    isLost = document.activeElement === document.body && (isLost || visited.at(-1)?.isConnected === false);
    visited = visited.filter(({ isConnected }) => isConnected);
    if (!isLost || !document.hasFocus()) return;
    // A click on any text in the details focuses them, which says nothing of where the person was.
    const controls = isTyping ? [] : visited.filter((earlier) => !earlier.matches('.detail, :disabled'));
    const next = controls.at(-1) ?? find('.detail') ?? find('.list') ?? find('[type=search]');
    next?.focus({ preventScroll: true });
  }).observe(main, { childList: true, subtree: true });
}

/** A capturing key handler for Ctrl+Enter, or ⌘Enter, which an editor inside would otherwise take. */
export function onSubmitKey(submit: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) submit();
  };
}
