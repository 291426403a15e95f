import { expect } from 'vitest';
import { attributesOf, press, showView } from './panel.ts';

export const expectSteps = (panel, steps) => expect.poll(() => attributesOf(panel, 'data-step')).toEqual(steps);

export async function replayAll(panel) {
  await showView(panel, 'Timeline');
  await press(panel, 'Select all shown calls');
  await press(panel, 'Replay');
}
