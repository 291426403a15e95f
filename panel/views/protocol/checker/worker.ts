import { checkText } from '../../../../src/engine/mcp/check-text.ts';

addEventListener('message', ({ data }: MessageEvent<string>) => postMessage(checkText(data)));
