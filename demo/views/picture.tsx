import type { VNode } from 'preact';
import type { ProductId } from '../shop/catalog.ts';

/** A shape is painted by its class in shop.css, in the drawing's hue. */
type Shape = [paint: 'body' | 'dark' | 'light' | 'stroke' | 'wisp', path: string];

const DRAWINGS: Record<ProductId, { hue: number; shapes: Shape[] }> = {
  mug: {
    hue: 40,
    shapes: [
      ['wisp', 'M69 27c-5-6 5-8 0-15M83 27c-5-6 5-8 0-15'],
      ['stroke', 'M97 44h6a11 11 0 0 1 0 24h-6'],
      ['body', 'M54 34h44v38a10 10 0 0 1-10 10H64a10 10 0 0 1-10-10z'],
      ['light', 'M54 68q11-5 22 0t22 0v4a10 10 0 0 1-10 10H64a10 10 0 0 1-10-10z'],
    ],
  },
  kettle: {
    hue: 230,
    shapes: [
      ['stroke', 'M62 74c-22 0-8-36-26-38M98 42h14l8 24'],
      ['body', 'M66 36h30l8 41a4 4 0 0 1-4 5H62a4 4 0 0 1-4-5z'],
      ['dark', 'M67 36q2-6 11-6v-3a5 5 0 1 1 6 0v3q9 0 11 6z'],
      ['light', 'M70 44h4l-5 30h-4z'],
    ],
  },
  dripper: {
    hue: 150,
    shapes: [
      ['light', 'M49 22h62l-7 14H56z'],
      ['stroke', 'M103 42c16 0 12 19-9 19'],
      ['body', 'M50 32h60L90 74H70z'],
      ['wisp', 'M66 40l8 26M80 40v26M94 40l-8 26'],
      ['dark', 'M58 74h44a4 4 0 0 1 0 8H58a4 4 0 0 1 0-8'],
    ],
  },
  grinder: {
    hue: 80,
    shapes: [
      ['stroke', 'M78 32v-9h30v-7'],
      ['dark', 'M101 13a7 6 0 1 1 14 0 7 6 0 1 1-14 0M62 31h32v7H62z'],
      ['body', 'M64 38h28v39a5 5 0 0 1-5 5H69a5 5 0 0 1-5-5z'],
      ['light', 'M64 48h28v3H64zM64 54h28v3H64zM64 60h28v3H64z'],
    ],
  },
  beans: {
    hue: 10,
    shapes: [
      ['body', 'M60 24h40l5 53a5 5 0 0 1-5 5H60a5 5 0 0 1-5-5z'],
      ['dark', 'M59 16h42v9H59z'],
      ['light', 'M65 40h30v30H65z'],
      ['dark', 'M85 47c-9-4-16 8-11 15 1-7 9-7 11-15M86.5 48.5c4 8-3 18-11 15 2-7 10-7 11-15'],
    ],
  },
  carafe: {
    hue: 300,
    shapes: [
      ['stroke', 'M94 34h10q10 2 8 22'],
      ['light', 'M60 20h34v16l11 34a9 9 0 0 1-9 12H64a9 9 0 0 1-9-12l11-34z'],
      ['body', 'M60 55h40l5 15a9 9 0 0 1-9 12H64a9 9 0 0 1-9-12z'],
      ['dark', 'M64 30h31v8H65z'],
    ],
  },
};

export function Picture({ id }: { id: ProductId }): VNode {
  const { hue, shapes } = DRAWINGS[id];
  return (
    <svg class="picture" viewBox="30 0 100 94" style={`--hue: ${hue}`} aria-hidden="true">
      <ellipse class="shadow" cx="80" cy="83" rx="36" ry="3" />
      {shapes.map(([paint, path]) => (
        <path key={path} class={paint} d={path} />
      ))}
    </svg>
  );
}
