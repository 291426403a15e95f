export { generateTest } from '../../src/replay/generate.ts';
export { stepsOf } from '../../src/replay/steps.ts';
export { startReplay } from './replay-run.ts';
export { ReplayView } from './replay-view.tsx';
