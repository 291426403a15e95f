import { clip } from '../../common/text.ts';
import type { BodyOf } from '../../events/events.ts';
import { listen, peek } from './guard.ts';
import { listenAhead } from './intercept.ts';
import { elapsed } from './natives.ts';
import { emit } from './outbox.ts';
import { limitText } from './snapshot.ts';
import { isToolAtWork, noteAction, splitTask } from './timing.ts';
import { currentCall } from './tools/execute.ts';

type Gesture = BodyOf<'gesture'>['gesture'];

const ROLES = ['button', 'link', 'tab', 'option', 'checkbox', 'radio', 'switch', 'slider', 'combobox', 'treeitem'];
const CONTROL = `button, a, input, select, textarea, summary, label, [contenteditable], [role^=menuitem], ${ROLES.map((role) => `[role=${role}]`).join()}`;
const FIELD = 'input:not([type=button], [type=submit], [type=reset]), select, textarea, [contenteditable]';
const MODIFIERS = new Set(['Shift', 'Control', 'Alt', 'Meta', 'CapsLock']);
const NAME_LENGTH = 40;
/** Events this close to a gesture's last one are part of it. */
const SAME_GESTURE_MS = 50;
/** A pointer that moves this far with its button down is dragging. */
const DRAG_PIXELS = 8;
/** A drag or a scroll is reported this often while it lasts, which keeps its action open. */
const MOTION_MS = 250;

/** Names an element by what the page's author wrote, never by what a person typed. */
function describe(target: EventTarget | undefined): string {
  if (!(target instanceof Element)) return 'the page';
  const element = target.closest(CONTROL) ?? target;
  if (element === document.body || element === document.documentElement) return 'the page';
  const kind = element.getAttribute('role') ?? (element.localName === 'a' ? 'link' : element.localName);
  const holdsTyping = element.matches(FIELD) || peek(element, 'isContentEditable') === true;
  const label = (peek(element, 'labels') as NodeList | null | undefined)?.[0]?.firstChild?.nodeValue;
  const names = holdsTyping
    ? [label, element.getAttribute('placeholder'), element.getAttribute('name')]
    : [
        element.matches(CONTROL) && !element.querySelector(FIELD) ? element.textContent : '',
        element.getAttribute('value'),
      ];
  const name = [element.getAttribute('aria-label'), ...names, element.getAttribute('id')].find((text) => text?.trim());
  return name ? `${kind} '${clip(name.trim().replace(/\s+/g, ' '), NAME_LENGTH)}'` : kind;
}

/** Reports drags and scrolls, whose many pushes would otherwise be put down to the click before them. */
function watchMotions(isWanted: () => boolean): void {
  let pressed = { clientX: 0, clientY: 0 };
  let last = { gesture: '', target: '', at: -Infinity };
  const report = (gesture: Gesture, event: Event): void => {
    const pause = elapsed() - last.at;
    if (!event.isTrusted || pause < MOTION_MS || !isWanted()) return;
    const continues = last.gesture === gesture && pause < 2 * MOTION_MS;
    last = { gesture, target: continues ? last.target : describe(event.composedPath()[0]), at: elapsed() };
    noteAction();
    emit({ type: 'gesture', gesture, target: last.target, continues });
  };
  listen(window, 'pointerdown', (event) => {
    const { clientX, clientY } = event as PointerEvent;
    pressed = { clientX, clientY };
    last.at = -Infinity;
  });
  listen(window, 'pointermove', (event) => {
    const { buttons, clientX, clientY } = event as PointerEvent;
    if (buttons && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > DRAG_PIXELS)
      report('drag', event);
  });
  listen(window, 'wheel', (event) => report('scroll', event));
}

/** Reports one gesture for each click, key press or submit, however many DOM events that makes. */
export function watchGestures(isWanted: () => boolean): void {
  let last: { gesture: Gesture; target: string; event: Event; at: number; awaits: Set<string> } | undefined;

  function begin(gesture: Gesture, event: Event, awaits: string[]): void {
    last = { gesture, target: describe(event.composedPath()[0]), event, at: elapsed(), awaits: new Set(awaits) };
    emit({ type: 'gesture', gesture, target: last.target });
  }

  function follow(gesture: Gesture, event: Event, awaits: string[]): void {
    const isNested = last !== undefined && last.event.eventPhase !== Event.NONE;
    const isPrompt = last !== undefined && elapsed() - last.at < SAME_GESTURE_MS;
    // A label forwards its click with the same time stamp.
    const isForwarded = event.isTrusted && last?.event.timeStamp === event.timeStamp;
    const isAwaited = last?.awaits.has(event.type) === true && event.isTrusted && (isPrompt || event.type === 'click');
    if (!last || !(isNested || isForwarded || isAwaited)) {
      if (!isToolAtWork()) begin(gesture, event, awaits);
      return;
    }
    if (!isPrompt) emit({ type: 'gesture', gesture: last.gesture, target: last.target, continues: true });
    last.awaits.delete(event.type);
    last.at = elapsed();
    if (!isNested) last.event = event;
  }

  const on = (type: string, report: (event: Event) => void): void => {
    listenAhead(type, (event) => {
      if (!isWanted()) return;
      noteAction();
      splitTask(event);
      report(event);
    });
  };
  on('pointerdown', (event) => event.isTrusted && begin('click', event, ['click', 'input', 'submit']));
  on('keydown', (event) => {
    const { key } = event as KeyboardEvent;
    const presses = key === 'Enter' || key === ' ';
    if (event.isTrusted && !MODIFIERS.has(key)) begin('key', event, presses ? ['click', 'input', 'submit'] : ['input']);
  });
  on('click', (event) => follow('click', event, ['input', 'submit']));
  on('input', (event) => follow('input', event, []));
  on('submit', (event) => follow('submit', event, []));
  watchMotions(isWanted);
}

/** Reports pushState, hash changes and the like, which keep the document and its tools. */
export function watchNavigations(): void {
  let url = location.href;
  listen(peek(window, 'navigation'), 'currententrychange', (event) => {
    if (location.href === url) return;
    const isHashChange = url.split('#')[0] === location.href.split('#')[0];
    const kind = peek(event, 'navigationType');
    url = location.href;
    noteAction();
    splitTask();
    const how = kind === 'traverse' ? 'back or forward' : isHashChange ? 'hash change' : `${String(kind)}State`;
    emit({ type: 'navigated', url: limitText(url), how, by: currentCall() });
  });
}
