import { devToolsPlatform, followTheme } from './extension/devtools-platform.ts';
import { receiveSession } from './extension/handover.ts';
import { mountPanel } from './shell/mount.tsx';

followTheme();
mountPanel(await receiveSession(), devToolsPlatform);
