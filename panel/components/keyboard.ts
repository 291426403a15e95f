import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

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

/** When the ref's element goes with the focus inside it, the focus returns to where it was before, or else to the details. */
export function useFocusReturn<Box extends HTMLElement>(): RefObject<Box | null> {
  const ref = useRef<Box>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    const earlier = document.activeElement;
    const details = element?.closest<HTMLElement>('.detail');
    return () => {
      if (!element?.contains(document.activeElement)) return;
      // Once the rest of the change has been drawn, and unless that has placed the focus itself.
      queueMicrotask(() => {
        if (document.activeElement !== document.body) return;
        const canReturn = earlier instanceof HTMLElement && earlier.isConnected && earlier !== document.body;
        (canReturn ? earlier : details?.isConnected ? details : document.querySelector<HTMLElement>('.list'))?.focus({
          preventScroll: true,
        });
      });
    };
  }, []);
  return ref;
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
