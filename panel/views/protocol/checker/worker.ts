import { checkText } from '../../../../src/mcp/check-text.ts';

addEventListener('message', ({ data }: MessageEvent<string>) => postMessage(checkText(data)));
