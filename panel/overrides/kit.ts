export { HeldCall } from './held-call.tsx';
export { OverridePane } from './override-pane.tsx';
