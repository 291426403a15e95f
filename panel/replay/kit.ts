export { generateTest } from '../../src/engine/replay/generate.ts';
export { stepsOf } from '../../src/engine/replay/steps.ts';
export { startReplay } from '../store/replay-run.ts';
export { ReplayView } from './replay-view.tsx';
