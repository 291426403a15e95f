import { getOrCreate } from '../../../common/maps.ts';
import { isElement } from './roots.ts';
import { isCarousel } from './self-changing.ts';
import { isShown } from './visible-text.ts';

// What mutations did: the text that came and went, and whether a place was only drawn again.

/** Mutations by the element, or shadow root, that they changed. */
export function byPlace(records: MutationRecord[]): Map<Node, MutationRecord[]> {
  const places = new Map<Node, MutationRecord[]>();
  for (const record of records) {
    const { type, target } = record;
    getOrCreate(places, (type === 'characterData' && target.parentNode) || target, () => []).push(record);
  }
  return places;
}

function goneTexts({ type, oldValue, removedNodes }: MutationRecord): (string | null)[] {
  return type === 'characterData' ? [oldValue] : Array.from(removedNodes, (node) => node.textContent);
}

function newNodes({ type, target, addedNodes }: MutationRecord): Node[] {
  return type === 'characterData' ? [target] : [...addedNodes];
}

export function changesText(records: MutationRecord[]): boolean {
  const came = records.flatMap(newNodes).map((node) => node.textContent);
  return records.flatMap(goneTexts).join('') !== came.join('');
}

function textsIn(node: Node): (string | null)[] {
  return node.nodeType === Node.TEXT_NODE ? [node.nodeValue] : [...node.childNodes].flatMap(textsIn);
}

/** The pieces of text that left a place and came to it, in a form to look for in lines. */
function piecesIn(record: MutationRecord): [gone: string[], came: string[]] {
  const tidy = (texts: (string | null)[]): string[] =>
    texts.map((text) => (text ?? '').replace(/\s+/g, ' ').trim().toLowerCase()).filter(Boolean);
  const gone = record.type === 'characterData' ? [record.oldValue] : [...record.removedNodes].flatMap(textsIn);
  const isSlide = record.attributeName !== null && isCarousel(record.target.parentNode);
  return [tidy(gone), tidy((isSlide ? [record.target] : newNodes(record)).flatMap(textsIn))];
}

export function piecesOf(records: MutationRecord[]): string[] {
  return [...new Set(records.flatMap(piecesIn).flat())];
}

/** Where each tick draws a whole view again, what a tick has left as it was is no part of the clock. */
export function tickingPiecesOf(records: MutationRecord[]): string[] {
  const ticks = records.filter((record) => changesText([record])).map(piecesIn);
  const steady = new Set(
    ticks.flatMap(([gone, came]) => {
      const kept = new Set(came);
      return gone.filter((piece) => kept.has(piece));
    }),
  );
  return piecesOf(records).filter((piece) => !steady.has(piece));
}

function markupOf(nodes: Node[]): string {
  const drawn = nodes.filter((node) => !/^(?:script|template|link|meta|#comment)$/i.test(node.nodeName));
  return drawn.map((node) => (isElement(node) ? node.outerHTML : node.nodeValue)).join('');
}

/** Whether a place may look different now: a spinner that came and went, or the same rows drawn again, do not. */
export function looksDifferent(place: Node, records: MutationRecord[]): boolean {
  // The title shows in the tab.
  if (isElement(place) && !isShown(place) && !/^(?:title|head)$/.test(place.localName)) return false;
  const firstValues = new Map<string, string | null>();
  const [came, gone] = [new Set<Node>(), new Set<Node>()];
  for (const { attributeName, oldValue, addedNodes, removedNodes } of records) {
    if (attributeName && !firstValues.has(attributeName)) firstValues.set(attributeName, oldValue);
    for (const node of removedNodes) if (!came.delete(node)) gone.add(node);
    for (const node of addedNodes) came.add(node);
  }
  const isMoved = [...came].some((node) => gone.has(node));
  // An element is left with an empty class or style where it had none.
  const now = (name: string): string | null => (place as Element).getAttribute(name);
  const isRestyled = [...firstValues].some(([name, was]) =>
    name === 'class' || name === 'style' ? (was ?? '') !== (now(name) ?? '') : was !== now(name),
  );
  return isMoved || isRestyled || markupOf([...came]) !== markupOf([...gone]);
}
