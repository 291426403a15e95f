export { CopyTest } from './copy-test.tsx';
export { stepsOf } from '../../src/engine/replay/steps.ts';
export { startReplay } from '../store/replay-run.ts';
export { ReplayView } from './replay-view.tsx';
