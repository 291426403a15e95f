export { replaySteps } from '../../src/engine/replay/steps.ts';
export { startReplay } from '../store/replay-run.ts';
export { CopyTest, ReplayView } from './replay-view.tsx';
