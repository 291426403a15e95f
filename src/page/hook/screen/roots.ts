import { PAGE_ELEMENTS } from '../../../events/limits.ts';

// Finds the trees that a page is drawn in. Nodes may come from another frame, so nothing here uses `instanceof`.

export type Root = Document | ShadowRoot;

const FRAMES = 'iframe, frame';

export function isElement(node: Node): node is HTMLElement {
  return node.nodeType === Node.ELEMENT_NODE;
}

/** The highest document that this one can reach, since a frame's tool may draw in its parent. */
export function topDocument(): Document {
  let top = document;
  while (top.defaultView?.frameElement) top = top.defaultView.frameElement.ownerDocument;
  return top;
}

const loadedFrames = new WeakSet<Node>();
/** The documents that have been walked since they loaded. Their later frames tell of their own load. */
const walked = new WeakSet<Node>();

function isFrame(node: Node): node is HTMLIFrameElement {
  return isElement(node) && node.matches(FRAMES);
}

/** Takes the target of any `load` event, and returns whether it is a frame. */
export function noteLoad(target: Node): boolean {
  if (isFrame(target)) loadedFrames.add(target);
  return isFrame(target);
}

/** Touching a frame's blank first document would keep its window, and our hook in it, for the page that it is loading. */
function documentIn(frame: HTMLIFrameElement): Document | null {
  const parent = frame.ownerDocument;
  if (parent.readyState === 'complete' && !walked.has(parent) && frame.loading !== 'lazy') loadedFrames.add(frame);
  return loadedFrames.has(frame) ? frame.contentDocument : null;
}

/** `start`, and the open shadow roots and same-origin frames under it. Undefined past the limit on elements. */
export function rootsUnder<Start extends Element | Root>(start: Start): (Start | Root)[] | undefined {
  const roots: (Start | Root)[] = [start];
  let elements = 0;
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node: Node | null = root; node; node = walker.nextNode()) {
      const { shadowRoot } = node as Element;
      // A form gives its control of that name. Next.js keeps its own dev tools inside a script element.
      if (shadowRoot && !isElement(shadowRoot) && !shadowRoot.host.closest('script')) roots.push(shadowRoot);
      if (++elements > PAGE_ELEMENTS) return undefined;
    }
    if ((root as Partial<Document>).defaultView?.length === 0) continue;
    for (const frame of [root, ...root.querySelectorAll(FRAMES)].filter(isFrame)) {
      const inner = documentIn(frame);
      if (inner) roots.push(inner);
    }
  }
  for (const root of roots) if ((root as Partial<Document>).readyState === 'complete') walked.add(root);
  return roots;
}

export function pageRoots(): Root[] | undefined {
  return rootsUnder(topDocument());
}
