import type { Difference } from '../../../src/common/diff.ts';
import { childPointer } from '../../../src/common/json.ts';

/** As long as the tree's animation. */
const FLASH_MS = 1500;

/** Which lines of a tree changed lately, and when. */
export class Flashes {
  readonly #changed = new Map<string, number>();
  /** Containers with a change somewhere inside, which flash only while they hide it. */
  readonly #holding = new Map<string, number>();

  add(differences: readonly Difference[], time: number): void {
    for (const times of [this.#changed, this.#holding]) {
      for (const [pointer, at] of times) if (time - at > FLASH_MS) times.delete(pointer);
    }
    for (const { op, path } of differences) {
      let pointer = '';
      // What was removed has no line, so its container flashes.
      for (const step of op === 'remove' ? path.slice(0, -1) : path) {
        this.#holding.set(pointer, time);
        pointer = childPointer(pointer, step);
      }
      this.#changed.set(pointer, time);
    }
  }

  /** When a line last changed, if its flash is still due. */
  of(pointer: string, isOpen: boolean, time: number): number | undefined {
    const inside = isOpen ? undefined : this.#holding.get(pointer);
    const at = Math.max(this.#changed.get(pointer) ?? -Infinity, inside ?? -Infinity);
    return time - at <= FLASH_MS ? at : undefined;
  }
}
